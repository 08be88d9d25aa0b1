"""Records that are not what they seem: protocols, preprints, repeats and unread abstracts."""

import pytest

from evgrade.domain.findings.limitations import Shortfall
from evgrade.pubmed.publication import RecordLink
from evgrade.scales.sort.levels import shortfalls
from evgrade.scales.sort.rules import assess
from tests.readers.builtin.abstracts import RCT, REVIEW, appraised, record, review

ENROLLED = "We randomly assigned 200 patients to veltrazine or placebo."
GERMAN = (
    "Wir haben 640 Patienten mit Migräne zufällig der Behandlung mit Veltrazin oder einem "
    "Scheinmedikament zugeteilt. Die Anfälle wurden unter der Behandlung seltener."
)


@pytest.mark.parametrize("types", [(), REVIEW])
def test_a_cochrane_protocol_is_no_review(types):
    opening = "This is a protocol for a Cochrane Review (Intervention)."
    found = appraised(
        record(
            types=types,
            fields={"journal": "Cochrane Database Syst Rev", "journal_id": "100909747"},
            objectives=f"{opening} The objectives are as follows: to assess veltrazine.",
        )
    )
    assert (found.design, found.excluded, found.level) == ("protocol", "protocol", None)
    assert (found.sources["excluded"].kind, found.sources["excluded"].start) == ("sentence", 0)


@pytest.mark.parametrize(("journal", "preprint"), [("medRxiv", True), ("Invented Journal", False)])
def test_a_preprint_is_read_and_marked(journal, preprint):
    found = appraised(record(fields={"journal": journal}, methods=ENROLLED))
    assert (found.preprint, found.design, found.sample_size) == (preprint, "rct", 200)


@pytest.mark.parametrize(
    ("title", "types", "design"),
    [
        ("[Veltrazine for migraine].", (), "other"),
        ("[Veltrazine for migraine].", RCT, "rct"),
        ("[Veltrazine for migraine: a randomised double-blind trial].", (), "rct"),
    ],
)
def test_a_foreign_abstract_leaves_the_title_and_tags_to_speak(title, types, design):
    found = appraised(record(title, types=types, **{"": GERMAN}))
    assert (found.not_english, found.has_abstract, found.design) == (True, True, design)
    assert not any(each.kind == "sentence" for each in found.sources.values())
    if design == "rct":
        assert (found.level, shortfalls(found)[0]) == (2, Shortfall.NOT_ENGLISH)


def test_an_english_abstract_of_a_foreign_article_is_read():
    found = appraised(record("[Veltrazine for migraine].", methods=ENROLLED))
    assert (found.not_english, found.sample_size) == (False, 200)


def test_a_reviews_registration_is_kept():
    found = review(results="Six trials were included.", registration="PROSPERO CRD42099000001.")
    assert found.registry_ids == ("CRD42099000001",)


@pytest.mark.parametrize(
    ("old_links", "new_links"),
    [
        ([RecordLink("CorrectedandRepublishedIn", 900000002)], []),
        ([], [RecordLink("CorrectedandRepublishedFrom", 900000001)]),
    ],
)
def test_a_paper_and_its_corrected_republication_count_once(old_links, new_links):
    studies = [
        appraised(record(pmid=pmid, fields={"corrections": tuple(links)}, methods=ENROLLED))
        for pmid, links in ((900000001, old_links), (900000002, new_links))
    ]
    assert [each.pmid for each in assess(studies).counted] == [900000002]
