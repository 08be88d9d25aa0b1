"""Records that count once, or with a warning, or not at all."""

from evgrade.pubmed.publication import RecordLink, Section
from tests.support.invented.evidence import FIRST
from tests.support.invented.records import invented
from tests.support.records import store_and_grade

GERMAN = "Wir teilten 900 Erwachsene mit Gicht zufällig ein. Unter Velmarin sank der Schmerz."
REGISTERED = Section("REGISTRATION", "", "PROSPERO CRD42099123456.")
PROTOCOL = "This is a protocol for a Cochrane Review (Intervention). The objectives are as follows."


def test_a_preprint_and_a_foreign_abstract_each_get_their_warning_and_cause(workspace):
    foreign = invented(FIRST, sections=(Section("", "", GERMAN),), journal="medRxiv")
    result = store_and_grade(workspace, foreign)
    assert result["publications"][0]["warning"] == "preprint; abstract not in English"
    assert {"preprint cited", "abstract not in English"} <= set(result["review_causes"])
    assert "narrative review" not in result["reason"]


def test_a_cochrane_protocol_is_no_review(workspace):
    protocol = invented(FIRST, "systematic_review", sections=(Section("", "", PROTOCOL),))
    result = store_and_grade(workspace, protocol)
    assert (result["grade"], result["publications"][0]["status"]) == (None, "excluded")


def test_a_paper_and_its_republication_count_once(workspace):
    first = invented(FIRST, corrections=(RecordLink("CorrectedandRepublishedIn", FIRST + 1),))
    again = invented(FIRST + 1, corrections=(RecordLink("CorrectedandRepublishedFrom", FIRST),))
    old, new = store_and_grade(workspace, first, again)["publications"]
    assert (str(FIRST + 1) in old.get("warning", ""), new.get("warning")) == (True, None)


def test_reports_of_one_review_count_once_and_keep_their_other_warnings(workspace):
    sections = (*invented(FIRST, "systematic_review").sections, REGISTERED)
    reports = [
        invented(pmid, "systematic_review", sections=sections, journal="medRxiv")
        for pmid in (FIRST, FIRST + 1)
    ]
    warnings = sorted(
        each.get("warning", "") for each in store_and_grade(workspace, *reports)["publications"]
    )
    assert [each.partition(" as ")[0] for each in warnings] == ["preprint", "preprint; same review"]
