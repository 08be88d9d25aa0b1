"""Invented trials on a subject that the test chooses."""

from evgrade.pubmed.publication import Section
from tests.support.invented.records import invented

_FINDINGS = {
    "benefit": (
        "{Drug} significantly reduced {outcome} compared with placebo (p < 0.001).",
        "{Drug} is effective, and reduces {outcome} in patients with {condition}.",
    ),
    "no_difference": (
        "There was no significant difference in {outcome} between the groups (p = 0.71).",
        "{Drug} did not reduce {outcome} in patients with {condition}.",
    ),
    "harm": (
        "{Drug} significantly increased mortality compared with placebo (p = 0.002).",
        "{Drug} increased mortality in patients with {condition}.",
    ),
}


def trial(pmid, drug, condition, found="benefit", *, outcome="pain", size=1200, **overrides):
    """Double-blind, and not yet indexed by NLM."""
    words = {"drug": drug, "Drug": drug.capitalize(), "condition": condition, "outcome": outcome}
    methods = (
        f"In this double-blind trial we randomly assigned {size} patients with {condition} to "
        f"{drug} or placebo. The primary outcome was {outcome}. Analysis was by intention to treat."
    )
    texts = (methods, *(text.format(**words) for text in _FINDINGS[found]))
    headings = ("METHODS", "RESULTS", "CONCLUSIONS")
    fields = {
        "title": f"{drug.capitalize()} for {condition}: a randomized controlled trial.",
        "sections": tuple(Section(h, "", text) for h, text in zip(headings, texts, strict=True)),
        "year": 2015,
    }
    return invented(pmid, **fields | overrides).without_tags()
