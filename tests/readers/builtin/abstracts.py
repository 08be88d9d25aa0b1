"""Invented abstracts. No real article has these PMIDs, drugs or results."""

from evgrade.graders.studies import analyse
from evgrade.pubmed.publication import Publication, Section

RCT = ("Randomized Controlled Trial",)
REVIEW = ("Systematic Review",)


def record(title="Veltrazine for migraine", pmid=900000001, types=(), fields=None, **sections):
    parts = tuple(Section(label.upper(), "", text) for label, text in sections.items())
    return Publication(pmid, title, parts, publication_types=types, **(fields or {}))


def appraised(publication):
    return analyse([publication], ())[0].appraisal


def trial(**sections):
    return appraised(record(types=RCT, **sections))


def review(**sections):
    return appraised(record(types=REVIEW, **sections))
