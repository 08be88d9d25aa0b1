import pytest

from evgrade.pubmed import publication_status
from evgrade.pubmed.language import is_foreign
from evgrade.pubmed.publication import Publication, RecordLink, Section
from tests.pubmed.titles import MARKED, SOUND

ENGLISH = "We randomly assigned 900 adults with gout to velmarin or placebo, and the pain fell."
GERMAN = "Wir teilten 900 Erwachsene mit Gicht zufällig ein. Unter Velmarin sank der Schmerz."


def saying(abstract):
    return Publication(1, sections=(Section("", "", abstract),))


@pytest.mark.parametrize("title", MARKED + SOUND)
def test_a_title_marks_a_retraction_only_as_a_label(title):
    assert Publication(1, title).retracted == (title in MARKED)


@pytest.mark.parametrize(
    ("abstract", "foreign"),
    [
        (GERMAN, True),
        ("Nous avons réparti 900 adultes. La douleur a diminué avec la velmarine.", True),
        ("Se asignaron 900 adultos con gota. El dolor disminuyó con velmarina.", True),
        ("Мы разделили 900 взрослых на две группы. Боль уменьшилась.", True),
        ("我们将九百名痛风成人随机分为两组。试验组的疼痛明显减轻。", True),
        (ENGLISH, False),
        (f"{ENGLISH} {GERMAN} {GERMAN}", False),
        ("De novo mutations in von Willebrand disease: an in vitro study.", False),
        ("", False),
    ],
)
def test_an_abstract_is_judged_by_its_own_words(abstract, foreign):
    assert is_foreign(abstract) == foreign


@pytest.mark.parametrize(
    ("fields", "preprint"),
    [
        ({"publication_types": ("Preprint",)}, True),
        ({"journal": "medRxiv : the preprint server for health sciences"}, True),
        ({"journal": "Research square"}, True),
        ({"doi": "10.1101/2099.01.02.99999999"}, True),
        ({"doi": "10.1101/gr.999999.199", "journal": "Genome research"}, False),
        ({"title": "Preprints in gout research."}, False),
    ],
)
def test_a_preprint_is_told_without_its_tag(fields, preprint):
    assert publication_status.is_preprint(Publication(1, **fields)) == preprint


def test_a_reviews_registration_is_read_however_it_is_spaced():
    for number in ("PROSPERO CRD42099123456.", "(CRD 42099123456)", "crd-4-2099-123456"):
        assert publication_status.review_numbers(saying(f"Registration: {number}")) == (
            "CRD42099123456",
        )
    assert publication_status.review_numbers(saying("CRD 4 is a domain.")) == ()


def test_republications_are_linked_both_ways():
    links = ("CorrectedandRepublishedIn", "RepublishedFrom", "ErratumIn")
    record = Publication(1, corrections=tuple(RecordLink(k, n) for n, k in enumerate(links, 2)))
    assert (
        publication_status.republished_in(record),
        publication_status.republication_of(record),
    ) == ((2,), (3,))
