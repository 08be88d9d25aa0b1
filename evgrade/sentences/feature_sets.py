"""The tagger's feature sets: kinds of terms over a context of sentences, as in "pos:prior-2"."""

from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.sentences.terms import TERM_KINDS

EVERY = 10**6
# The first and last sentence of each context, counted from the sentence that it describes.
CONTEXTS = {
    "": (0, 0),
    "prior": (-EVERY, -1),
    "subsequent": (1, EVERY),
    **{f"prior-{n}": (-n, -1) for n in range(1, 7)},
    **{f"subsequent-{n}": (1, n) for n in range(1, 7)},
    **{f"window-{n}": (-n, n) for n in range(1, 4)},
}

PAPER_SETS = (
    *(
        f"{kind}:{context}".rstrip(":")
        for kind in ("words", "lemma-pos", "pos", "heading")
        for context in CONTEXTS
    ),
    "sentence-length",
    "position",
    "abstract-length",
    "structured",
)
# The network reads the neighbours' outputs of the first set, so the strongest stands first.
FAST_SETS = (
    "words+cue-bigrams+openings",
    "words",
    "word-vectors",
    "words:prior",
    "words:subsequent",
    "words:window-1",
    "heading",
)
ROLE_SETS = ("words+cue-bigrams+openings",)


class FeatureSet(NamedTuple):
    name: str
    kinds: tuple[str, ...]
    context: tuple[int, int]


def parse_feature_set(name: str) -> FeatureSet:
    terms, _, context = name.partition(":")
    kinds = tuple(dict.fromkeys(terms.split("+")))
    if context not in CONTEXTS or not TERM_KINDS.keys() >= set(kinds):
        raise InputError(
            f"There is no feature set {name!r}. Write KIND, KIND+KIND or KIND:CONTEXT. "
            f"Kinds: {', '.join(TERM_KINDS)}. Contexts: {', '.join(filter(None, CONTEXTS))}."
        )
    return FeatureSet(name, kinds, CONTEXTS[context])
