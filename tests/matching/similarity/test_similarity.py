import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import Appraisal, Design, Direction, QuestionType
from evgrade.domain.watches import Alert
from evgrade.matching.similarity import ranking, related_reports
from evgrade.matching.similarity.arrivals import SubjectIndex, is_on_topic
from evgrade.matching.similarity.reasons import alerts
from evgrade.matching.similarity.related_reports import CitedStudies
from evgrade.matching.similarity.subject import Subject
from evgrade.pubmed.publication import Publication, Section
from evgrade.scales.sort.rules import assess
from tests.support.invented.trials import trial

GOUT = trial(900000001, "colchicine", "gout")
WARTS = trial(900000002, "cryotherapy", "plantar warts", outcome="clearance")
NEW = [
    trial(900000011, "colchicine", "acute gout", "no_difference"),
    trial(900000012, "naproxen", "gout"),
    trial(900000013, "cryotherapy", "warts", outcome="clearance"),
    trial(900000014, "metformin", "diabetes", outcome="stroke"),
]


@pytest.mark.parametrize(
    "subject",
    [Subject([GOUT]), Subject([], "Does colchicine help in gout?"), Subject([GOUT], None, "Gout")],
)
def test_the_same_drug_and_disease_is_likest(subject):
    like = ranking.similarities(subject, NEW)
    assert 1 >= like[900000011] > like[900000012] > like[900000014] >= 0


def test_the_wording_decides_between_the_cited_subjects():
    for advice, likest in (("Freeze warts.", 900000013), ("Treat gout.", 900000011)):
        like = ranking.similarities(Subject([GOUT, WARTS], None, advice), NEW)
        assert max(like, key=like.get) == likest


def test_strength_orders_like_studies_and_does_not_lift_unlike_ones():
    strong, weak, other = (
        Appraisal(pmid, Design.RCT, level=level, sample_size=size)
        for pmid, level, size in ((1, 1, 900), (2, 2, 30), (3, 1, 9000))
    )
    protocol, likeness = Appraisal(4, Design.PROTOCOL), {1: 0.5, 2: 0.52, 3: 0.1, 4: 0.9}
    ranked = ranking.rank([protocol, other, weak, strong], likeness, [], {})
    assert [each.study for each in ranked] == [strong, weak, other, protocol]


def test_versions_of_a_review():
    first, cited, third = (Appraisal(n, year=2000 + n, review_id="CD1") for n in (1, 2, 3))
    fourth, unrelated = Appraisal(4, year=2004, updates=(3,)), Appraisal(5, review_id="CD2")
    assert related_reports.newer_versions([fourth, unrelated, third, first], [cited]) == {
        3: 2,
        4: 2,
    }
    assert [s for s in (first, third, unrelated) if CitedStudies([cited]).supersede(s)] == [first]
    assert CitedStudies([first, third]).updated_by(cited) is None


def test_a_review_that_lists_a_trials_number_is_no_report_of_it():
    cited, report, review = (
        Appraisal(pmid, design, registry_ids=("NCT99999991",))
        for pmid, design in enumerate((Design.RCT, Design.COHORT, Design.SYSTEMATIC_REVIEW), 1)
    )
    assert CitedStudies([review, cited]).same_trial_as(report) == cited.pmid
    assert CitedStudies([cited]).same_trial_as(review) is None


@pytest.mark.parametrize(("design", "same"), [(Design.RCT, None), (Design.SYSTEMATIC_REVIEW, 1)])
def test_a_prospero_number_identifies_reviews_and_not_the_trials_that_name_it(design, same):
    cited, new = (Appraisal(n, design, level=1, registry_ids=("CRD42099000001",)) for n in (1, 2))
    assert CitedStudies([cited]).same_trial_as(new) == same
    assert bool(assess([cited, new]).set_aside) == bool(same)


def test_arrivals_meet_the_items_that_they_are_about():
    subjects = [Subject([GOUT]), Subject([]), Subject([], "Cryotherapy for warts?")]
    found = list(SubjectIndex(subjects).close_to([*NEW, Publication(900000015)]))
    pairs = {(each.subject, each.pmid) for each in found}
    assert pairs - {(0, 900000012)} == {(0, 900000011), (2, 900000013)}
    [alone] = SubjectIndex(subjects[:1]).close_to(NEW[:1])
    assert alone.closeness == pytest.approx(found[0].closeness)
    assert list(SubjectIndex([]).close_to(NEW)) == []


def test_a_title_that_brings_in_other_things_needs_more_closeness():
    other = trial(900000016, "colchicine", "pericarditis after cardiac surgery")
    assert is_on_topic(Subject([GOUT]), NEW[0], 0.4)
    assert not is_on_topic(Subject([GOUT]), other, 0.4)
    assert is_on_topic(Subject([GOUT]), other, 0.6)


def test_a_record_from_another_field_needs_more_closeness():
    text = "Seedlings were soaked, and the chromosomes of leaf and root cells were counted."
    botany = replace(NEW[0], title="Colchicine.", sections=(Section("", "", text),))
    assert is_on_topic(Subject([GOUT]), replace(NEW[0], title="Colchicine."), 0.4)
    assert not is_on_topic(Subject([GOUT]), botany, 0.4)


def test_a_study_below_the_deciding_ones_raises_no_alert():
    def raised(level):
        fields = {"question_type": QuestionType.TREATMENT, "direction": Direction.BENEFIT}
        cited = Appraisal(1, Design.RCT, level=2, **fields)
        new = cited.changed(pmid=2, level=level, direction=Direction.HARM)
        ranked = ranking.RankedStudy(new, 1, None, False, None)
        return list(alerts(ranked, [cited], on_topic=True, changes_grade=True))

    assert raised(1) == raised(2) == [Alert.CHANGES_GRADE, Alert.CONTRADICTS]
    assert raised(3) == raised(None) == []


@given(st.text(), st.text())
def test_no_wording_becomes_query_syntax(question, title):
    query = Subject([Publication(900000001, title)], f"gout {question}").pubmed_query()
    word = r"[a-z0-9]+\[tiab\]"
    assert re.fullmatch(rf"{word}|(\({word} AND {word}\)( OR )?)+", query)
