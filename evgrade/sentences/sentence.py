"""A sentence of an abstract, with its PIBOSO categories. Files and output call them labels."""

from typing import NamedTuple

TAGGER_VERSION = 1  # stored sentences are reused until this changes
LABELS = ("background", "population", "intervention", "outcome", "study design", "other")


class Sentence(NamedTuple):
    text: str
    section: int  # index into Publication.sections
    labels: tuple[str, ...]
    probabilities: tuple[float, ...]  # in the order of LABELS
