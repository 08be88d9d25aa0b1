"""The kinds of terms that describe a sentence. Lengths and positions are terms too, in bins."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from evgrade.sentences.abstracts import Abstract, tokenise
from evgrade.tokens import Tokens

Terms = list[list[str]]  # of each sentence
# From abstracts and their words to families of terms, with a row for each sentence.
Extractor = Callable[[Sequence[Abstract], Tokens], list[Tokens]]

# Classes of words that signal a category. A rare word borrows from its common relatives.
_CLASSES = {
    "people": r"patients?|subjects|participants|(wo)?m[ae]n|child(ren)?|adults|adolescents|infants"
    r"|volunteers|(fe)?males?|boys?|girls?|persons|individuals|cases|couples|veterans|students"
    r"|[io][nu]t?patients|residents|smokers|survivors|people|respondents|rats|mice|dogs|animals",
    "number": r"0{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand",
    "age": r"aged?|ages|old|older|elderly",
    "enrolled": r"enroll?ed|recruited|included|eligible|consecutive|participated|admitted|referred",
    "given": r"receiv\w+|treated|administ\w+|given|underwent|undergoing|inject\w+|infus\w+"
    r"|implant\w+|applied|took|taking|fed",
    "allocated": r"randomly|randomi[sz]\w+|assigned|allocated|divided|either",
    "comparator": r"placebo|versus|vs|sham|saline|usual|controls?|groups?|arms?",
    "dose": r"mg|g|mcg|microg|[µμ]g|ml|iu|kg|doses?|dosage|daily|twice|weekly|oral(ly)?"
    r"|intravenous(ly)?|subcutaneous(ly)?|intramuscular(ly)?|intrathecal(ly)?|topical|sessions?",
    "drug": r"\w{3,}(mab|nib|pril|sartan|olol|statin|azole|mycin|cillin|oxacin|cycline|pine|pam"
    r"|caine|[ai]sone|olone|tidine|parin|vir|profen|oxetine|amine|pentin|platin|terol|dronate"
    r"|triptan|formin|azine|idone|phine|tropin|relin|feron|lofen|amide|sterone)",
    "procedure": r"\w+(ectomy|otomy|ostomy|plasty|desis|pexy)|surgery|surgical|operat(ion|ed)"
    r"|fusion|fixation|decompression|stimulation|transplantation|resection|repair",
    "therapy": r"\w*therap(y|ies)|treatments?|interventions?|program(me)?s?|training|exercises?"
    r"|regimens?|supplement\w*|rehabilitation|acupuncture|counsell?ing|diet",
    "design": r"(pro|retro)spective(ly)?|blind(ed)?|cohort|crossover|sectional|controlled|trials?"
    r"|multicent(er|re)|longitudinal|observational|pilot|survey|series|meta|systematic",
    "aim": r"aim(s|ed)?|purpose|objectives?|goal|sought|hypothesi[sz]ed|whether",
    "assess": r"(assess|measur|evaluat|record|analy[sz]|determin|calculat|examin|collect)ed",
    "change": r"significant(ly)?|higher|lower|greater|(increas|decreas|improv|reduc)ed|p|ci",
    "hedge": r"may|might|should|could|can|suggests?|appears?|seems?",
    "past": r"was|were|had|did",
    "present": r"is|are|has|have|remains?",
    "time": r"days?|weeks?|months?|years?|hours?|h|min|minutes",
}
_CUE = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _CLASSES.items()))


def _bigrams(tokens: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(["^", *tokens])))


def _cue_bigrams(abstracts: Sequence[Abstract], words: Tokens) -> list[Tokens]:
    """Make bigrams in which a cue word stands for its class: "NUMBER PEOPLE", "were ALLOCATED"."""
    generalised = words.renamed(_class_or_word)
    return [generalised.where(generalised.values(str.isupper, bool)), generalised.pairs("^")]


def _openings(abstracts: Sequence[Abstract], words: Tokens) -> list[Tokens]:
    positions = words.positions()
    return [words.where(positions < 5), words.where(positions == 0).pairs("^")]


@lru_cache(maxsize=1 << 16)
def _class_or_word(token: str) -> str:
    match = _CUE.fullmatch(token) if len(token) < 40 else None
    return match.lastgroup.upper() if match and match.lastgroup else token


def _lemma_pos(abstract: Abstract) -> Terms:
    from simplemma import lemmatize

    return [
        _bigrams(
            [
                f"{lemmatize(token, lang='en').lower()}/{tag}"
                for token, tag in zip(tokens, _parts_of_speech(tokens), strict=True)
            ]
        )
        for tokens in abstract.tokens
    ]


def _pos(abstract: Abstract) -> Terms:
    return [
        [*_bigrams(tags), *map(" ".join, zip(tags, tags[1:], tags[2:], strict=False))]
        for tags in map(_parts_of_speech, abstract.tokens)
    ]


def _parts_of_speech(tokens: list[str]) -> list[str]:
    return [tag for _, tag in _lexicon_tagger().find_tags(tokens)]


@cache
def _lexicon_tagger() -> Any:
    from textblob.en import parser  # slow to import, and the packaged tagger does without

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        parser.find_tags(["a"])  # the first use reads the lexicon, and never closes its file
    return parser


def _sentence_length(abstract: Abstract) -> Terms:
    lengths = [len(tokens) for tokens in abstract.tokens]
    longest = max([1, *lengths])
    return [[f"{min(length // 4, 12)}", f"{5 * length // longest}/5"] for length in lengths]


def _position(abstract: Abstract) -> Terms:
    count = len(abstract.sentences)
    return [
        [f"{min(at, 15)}", f"-{min(count - at, 15)}", f"{10 * at // count}/10"]
        for at in range(count)
    ]


def _for_each_abstract(extract: Callable[[Abstract], Terms]) -> Extractor:
    return lambda abstracts, _: [Tokens.of([row for one in abstracts for row in extract(one)])]


def _same_for_every_sentence(describe: Callable[[Abstract], object]) -> Extractor:
    return _for_each_abstract(lambda one: [[str(describe(one))]] * len(one.sentences))


TERM_KINDS: dict[str, Extractor] = {
    "words": lambda _, words: [words],
    "lemma-pos": _for_each_abstract(_lemma_pos),
    "pos": _for_each_abstract(_pos),
    "heading": _for_each_abstract(lambda abstract: list(map(tokenise, abstract.headings))),
    "sentence-length": _for_each_abstract(_sentence_length),
    "position": _for_each_abstract(_position),
    "abstract-length": _same_for_every_sentence(
        lambda abstract: min(len(abstract.sentences) // 2, 12)
    ),
    "structured": _same_for_every_sentence(lambda abstract: abstract.structured),
    # Beyond the paper's:
    "cue-bigrams": _cue_bigrams,
    "openings": _openings,
    # Words again, but with the vocabulary of unlabelled records, and fitted through word vectors.
    "word-vectors": lambda _, words: [words],
}
