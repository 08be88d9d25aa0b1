"""Learning the vocabulary from PubMed records."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from evgrade.matching.words.terms import stem, stems, words
from evgrade.matching.words.text_vectors import record_terms
from evgrade.matching.words.vocabulary import Vocabulary
from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Publication, Section

LEAST_RECORDS = 3
_TERMS_WITH_VECTORS = 14_000
_DIMENSIONS = 96
_USUAL_SHARE = 0.6  # of an abbreviation's definitions, for one to count as its meaning
_DEFINITION = re.compile(r"\(([A-Z]{2,6})s?\)")


def training_records(data: Path, nlm_file: Path) -> list[Publication]:
    """Load the records to learn from: those with an abstract that no benchmark scores."""
    files = (data / "pubmed" / "mixed.xml.gz", data / "pubmed" / "clinical.nbib.gz", nlm_file)
    found = {each.pmid: each for path in files for each in read_publications(path) if each.pmid % 4}
    for row in _read_json_lines(data / "appraisal" / "study_type.jsonl.gz"):
        abstract = (Section("", "", row["abstract"]),)
        found.setdefault(row["pmid"], Publication(row["pmid"], row["title"], abstract))
    scored = {each.pmid for each in read_publications(data / "sort" / "pubmed.xml.gz")}
    scored.update(row["pmid"] for row in _read_json_lines(data / "living" / "reviews.jsonl.gz"))
    return [each for pmid, each in found.items() if each.sections and pmid not in scored]


def learn(records: Sequence[Publication]) -> Vocabulary:
    """Learn terms' IDF, their vectors by truncated SVD, and abbreviations' long forms."""
    counted = [record_terms(record) for record in records]
    frequency = Counter(term for counts in counted for term in counts)
    known = [term for term, count in frequency.most_common() if count >= LEAST_RECORDS]
    idf = np.log(len(records) / np.array([*(frequency[t] for t in known), LEAST_RECORDS - 1]))

    common = known[:_TERMS_WITH_VECTORS]
    matrix = DictVectorizer(sort=False).fit([dict.fromkeys(common, 1)]).transform(counted)
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    _, strengths, axes = randomized_svd(normalize(matrix), _DIMENSIONS, n_iter=3, random_state=0)
    vectors = np.zeros((len(idf), len(strengths)), np.float32)
    vectors[: len(common)] = normalize(axes.T * np.sqrt(strengths))
    rows = {term: row for row, term in enumerate(known)}
    return Vocabulary(rows, idf.astype(np.float32), vectors, _long_forms(records))


def _long_forms(records: Sequence[Publication]) -> dict[str, str]:
    """Learn abbreviations' usual long forms from texts like "urinary tract infection (UTI)"."""
    definitions: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        text = record.abstract
        for short, start in {m[1].lower(): m.start() for m in _DEFINITION.finditer(text)}.items():
            before = list(filter(stem, words(text[max(start - 120, 0) : start])))
            if long := _words_spelling_out(short, before):
                definitions[stem(short)][" ".join(stems(" ".join(long)))] += 1
    usual = {short: forms.most_common(1)[0] for short, forms in definitions.items() if short}
    return {
        short: long
        for short, (long, count) in sorted(usual.items())
        if count >= max(LEAST_RECORDS, _USUAL_SHARE * definitions[short].total())
    }


def _words_spelling_out(short: str, before: Sequence[str]) -> Sequence[str]:
    """Find the words just before an abbreviation that hold its letters in order."""
    in_order = re.compile(".*".join(short))
    runs = (before[-length:] for length in range(len(short), 0, -1))
    return next((run for run in runs if in_order.match(" ".join(run))), ())


def _read_json_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
