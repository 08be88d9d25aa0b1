"""What an item is about, as its wording and its cited records tell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evgrade.matching.words.terms import METHOD_TERMS, stem, words
from evgrade.matching.words.text_vectors import (
    LONGEST_WORDING,
    record_terms,
    text_vector,
    wording_terms,
)
from evgrade.matching.words.vocabulary import packaged_vocabulary
from evgrade.pubmed.publication import Publication

# A record that NLM has not indexed yet has no types, so this looks at words too.
_EVIDENCE = (
    "Therapy/Narrow[filter] OR Diagnosis/Narrow[filter] OR Prognosis/Narrow[filter] "
    "OR systematic[sb] OR randomized[tiab] OR randomised[tiab] OR meta-analysis[tiab]"
)
_QUERY_WORDS = 4
_LONGEST_WORD = 40


@dataclass(frozen=True)
class Subject:
    """An item's cited records and wording, with the terms that tell what it is about."""

    cited: Sequence[Publication]
    question: str | None = None
    recommendation: str | None = None

    @cached_property
    def wording(self) -> Counter[str]:
        """The counted terms of the question and the recommendation."""
        return wording_terms(self.question, self.recommendation)

    @cached_property
    def records(self) -> list[Counter[str]]:
        """The counted terms of each cited record."""
        return [record_terms(each, headings=False) for each in self.cited]

    @cached_property
    def terms(self) -> frozenset[str]:
        """All terms of the wording and the cited records."""
        return frozenset(self.wording).union(*self.records)

    @cached_property
    def meaning(self) -> NDArray[np.float32]:
        """The mean of the cited records' dense vectors, of unit length."""
        summed = np.sum([text_vector(counts).meaning for counts in self.records], axis=0)
        return summed / (np.linalg.norm(summed) or 1)

    def key_words(self, count: int) -> dict[str, float]:
        """Pick the words of the titles and the wording that best name the subject, with weights.

        They are in lower case, and hold only letters and digits.
        """
        texts = [(each.title, 1 / len(self.cited)) for each in self.cited]
        texts += [(t[:LONGEST_WORDING], 0.5) for t in (self.question, self.recommendation) if t]
        shares: dict[str, float] = {}
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text, weight in texts:
            usable = (word for word in words(text) if stem(word) and len(word) <= _LONGEST_WORD)
            for term, word in {stem(word): word for word in usable}.items():
                shares[term] = shares.get(term, 0) + weight
                spellings[term][word] += 1
        # A word that the abstracts go on using is the subject, and not a turn of phrase.
        repeated = Counter(t for counts in self.records for t, n in counts.items() if n > 4)
        weights = {
            term: (share + repeated[term] / (len(self.cited) or 1))
            * packaged_vocabulary().rarity(term)
            for term, share in shares.items()
            if term not in METHOD_TERMS
        }
        best = sorted(weights, key=lambda term: (-weights[term], term))[:count]
        return {spellings[term].most_common(1)[0][0]: weights[term] for term in best}

    def pubmed_query(self) -> str | None:
        """Make a query for any two of the key words in a title or abstract. None without any."""
        named = [f"{word}[tiab]" for word in self.key_words(_QUERY_WORDS)]
        if len(named) < 2:
            return named[0] if named else None
        pairs = (f"({a} AND {b})" for a, b in combinations(named, 2))
        return " OR ".join(pairs)


def among_evidence(query: str) -> str:
    """Narrow a PubMed query to trials, reviews, and studies of diagnosis or prognosis."""
    return f"({query}) AND ({_EVIDENCE})"
