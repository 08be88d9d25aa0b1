import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.claims import UNREAD, ClaimJudgement, Stance
from evgrade.domain.findings.appraisal import Appraisal
from evgrade.services.claims.support import JudgedStudy, check_support

FOR = ClaimJudgement(Stance.SUPPORTS, True, "It helped.")
AGAINST = ClaimJudgement(Stance.OPPOSES, True, "It did not help.")
LEANS_AGAINST = AGAINST._replace(sure=False)
SILENT = ClaimJudgement(Stance.NEITHER, True, "It rained.")
SHIFTED = SILENT._replace(difference="population", phrase="children")


def check(*judgements, lesser=()):
    deciding = [JudgedStudy(n, each) for n, each in enumerate(judgements, 1)]
    return check_support([*deciding, *(JudgedStudy(9, each, deciding=False) for each in lesser)])


@pytest.mark.parametrize(
    ("deciding", "lesser", "support"),
    [
        ([FOR, SILENT], [], "supported"),
        ([SILENT], [FOR], "supported"),
        ([FOR], [AGAINST], "supported"),
        ([FOR, LEANS_AGAINST], [], "supported"),
        ([FOR, FOR, AGAINST], [], "contradicted"),
        ([LEANS_AGAINST, SILENT], [], "contradicted"),
        ([UNREAD], [AGAINST], "contradicted"),
        ([SILENT, SHIFTED], [], "not_shown"),
        ([SILENT, UNREAD], [], "unsure"),
        ([], [], "unsure"),
    ],
)
def test_the_studies_stances_give_the_support(deciding, lesser, support):
    assert check(*deciding, lesser=lesser).support == support


def test_support_does_not_hide_opposition():
    assert check(FOR, AGAINST).reason == (
        "PMID 2 found otherwise: “It did not help.” PMID 1 supports it."
    )
    assert check(FOR, lesser=[AGAINST]).reason.endswith("PMID 9 points against it.")


def test_a_stray_is_named_beside_good_studies():
    reason = check_support([JudgedStudy(1, FOR), JudgedStudy(2, SILENT, off_topic=True)]).reason
    assert reason == "PMID 1 supports it: “It helped.” PMID 2 seems to be on another subject."


def test_what_differs_is_said_only_where_it_was_found():
    adults = Appraisal(pmid=1, population="adults with asthma")
    assert check_support([JudgedStudy(1, SHIFTED, appraisal=adults)]).reason == (
        "The claim's population is “children”, but PMID 1 is of “adults with asthma”."
    )
    assert "adults" not in check_support([JudgedStudy(1, SILENT, appraisal=adults)]).reason


@given(st.lists(st.sampled_from([FOR, AGAINST, LEANS_AGAINST, SILENT, SHIFTED, UNREAD])))
def test_the_order_of_citations_does_not_matter(judgements):
    assert check(*judgements).support == check(*reversed(judgements)).support


@given(st.permutations(["rct", "systematic_review", "cohort"]))
def test_the_strongest_study_is_quoted_wherever_it_is_cited(designs):
    studies = [
        JudgedStudy(n, AGAINST, appraisal=Appraisal(n, design), author_year=design)
        for n, design in enumerate(designs, 1)
    ]
    assert check_support(studies).reason.startswith("systematic_review (PMID")
