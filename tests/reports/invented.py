"""An invented model and invented studies, for documents that are written with no database."""

from dataclasses import fields
from datetime import UTC, datetime

from evgrade.domain.findings.appraisal import BY_PERSON, TITLE, Appraisal, Effect, Measure, Source
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.models import Metrics, Model, ModelCard, Origin, Provenance
from evgrade.pubmed.publication import Details, Publication, Section
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.summary import ReportHeader
from evgrade.sentences.sentence import Sentence

MARKUP = "</script><img src=x onerror=alert(1)>\"'<b>{{7*7}}"
WHEN = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
_FIGURES = {"accuracy": 0.55, "accuracy_low": 0.5, "accuracy_high": 0.6, "always_b": 0.45}
_FIGURES |= {"items": 400, "protocol": "an invented protocol"}
METRICS = Metrics(**{field.name: _FIGURES.get(field.name) for field in fields(Metrics)})
SIGNATURE = "Reviewer 1, 2026-01-02: the full text says so"


def cover(metrics=METRICS, appraiser="1.1", pending=0):
    made = Provenance(Origin.TRAINED, "stack", 1, appraiser, 400, metrics)
    model = Model(1, "invented@1", "", (), (), False, WHEN, made)
    return ReportHeader(MARKUP, 7, WHEN, ModelCard(model, True, None, None, "1.1"), pending)


def cited(number, status="used", **changes):
    """The citation of PMID 900000000 + `number`, which is "Author`number` 2020"."""
    pmid, status = 900000000 + number, CitationStatus(status)
    if status is CitationStatus.UNRESOLVED:
        return CitationOutcome("An invented handbook, 2019", None, status).changed(**changes)
    if status in (CitationStatus.NOT_FOUND, CitationStatus.FAILED):
        return CitationOutcome(str(pmid), pmid, status).changed(**changes)
    level = 2 if status is CitationStatus.USED else None
    named = {"level": level, "author_year": f"Author{number} 2020"}
    return CitationOutcome(str(pmid), pmid, status, number, **named).changed(**changes)


def load_studies(sightings):
    return {sighting: _study(sighting) for sighting in sightings}


def _study(sighting):
    pmid = 900000000 + sighting.content_id
    methods = f"We enrolled adults. {MARKUP}"
    sections = (Section("METHODS", "", methods), Section("RESULTS", "", "Pain fell."))
    sentences = [
        Sentence("We enrolled adults.", 0, ("outcome", "population"), ()),
        Sentence(MARKUP, 0, ("other",), ()),
        Sentence("Pain fell.", 1, ("outcome",), ()),
    ]
    found = {"design": "rct", "sample_size": 1200, "level": sighting.level, "blinding": "not_met"}
    found |= {"attrition": "met", "intention_to_treat": "met", "outcome_type": "patient_oriented"}
    found |= {"population": "We enrolled adults.", "intervention": "We gave a tablet."}
    found |= {"main_outcome": "Pain fell.", "effect": Effect(Measure.RISK_RATIO, 0.5, 0.4, 0.7, 95)}
    sources = {"design": TITLE, "blinding": Source("sentence", 0, 20, len(methods))}
    sources["attrition"] = Source("sentence", 1, 0, 10)
    sources["intention_to_treat"] = Source("tag", tag="Intention to Treat Analysis")
    if sighting.correction_id:
        sources["concealment"] = BY_PERSON
        found |= {"concealment": "met", "corrected_by": {"concealment": SIGNATURE}}
    details = Details((f"Author{sighting.content_id} AB", "Other C"), volume="3", pages="10-19")
    return AppraisedRecord(
        Publication(pmid, MARKUP, sections, 2020, journal="Invented J", details=details),
        sentences,
        Appraisal(pmid, **found, sources=sources, unsure={"attrition": "not_met"}),
    )
