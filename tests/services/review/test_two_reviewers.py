import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from evgrade.domain.errors import Conflict
from evgrade.domain.review.history import Outcome
from evgrade.domain.review.two_reviewers import Agreement
from evgrade.services.grading.collections import list_collections
from evgrade.services.review import two_reviewers
from evgrade.services.review.queue import awaiting_review
from tests.services.conftest import FIRST
from tests.support.desk import ANN, BO, EDITOR

REWORDED = {"id": "one", "pmids": [FIRST], "recommendation": "Avoid it."}


def own(desk, by):
    return two_reviewers.own_decision(desk.item().decisions, by)


def state(desk):
    result = desk.item().result
    causes = [cause for cause in result.review_causes if "label" in cause or "reviewer" in cause]
    return result.human_grade, result.labelled_by, causes


@pytest.fixture
def paired(desk):
    desk.call(two_reviewers.set_two_reviewers, "items", True)
    return desk


def test_nothing_shows_a_first_decision_until_the_second_is_in(paired):
    assert paired.decide(ANN, "C", why="a secret").outcome is Outcome.HELD
    assert state(paired) == (None, None, ["awaits a second reviewer"])
    assert (own(paired, ANN).grade, own(paired, BO)) == ("C", None)
    views = paired.sql("SELECT viewname FROM pg_views WHERE schemaname = 'reporting'")
    shown = [paired.sql(f"SELECT * FROM reporting.{view}") for (view,) in views]
    shown += paired.call(lambda connection: list(awaiting_review(connection, None, None)))
    assert "a secret" not in str(shown) and "Ann" not in str(shown)
    assert paired.call(list_collections)[0].decisions == 1

    assert paired.decide(BO, "C").outcome is Outcome.RECORDED
    assert state(paired) == ("C", "Bo", [])
    assert paired.sql("SELECT labelled_by FROM reporting.label_history ORDER BY 1") == [
        ("Ann",),
        ("Bo",),
    ]


def test_one_person_is_not_two_reviewers(paired):
    paired.decide(EDITOR, "A")
    assert paired.decide(EDITOR, "B").outcome is Outcome.HELD
    assert own(paired, EDITOR).grade == "B"
    assert state(paired)[0] is None


def test_only_an_editor_settles_a_disagreement(paired):
    paired.decide(ANN, "A")
    assert paired.decide(BO, "B").disputed
    assert state(paired) == ("B", "Bo", ["reviewers disagree"])
    for attempt in (lambda: paired.decide(ANN, "A"), lambda: paired.undo(BO)):
        with pytest.raises(Conflict, match="editor"):
            attempt()
    paired.decide(EDITOR, "A")
    assert state(paired) == ("A", "Eve", [])
    paired.undo(EDITOR)
    assert state(paired) == ("B", "Bo", ["reviewers disagree"])

    paired.decide(BO, "C", "other")
    paired.decide(ANN, "C", "other")
    overall, theirs = paired.call(two_reviewers.agreement, "items")
    assert (overall.items, overall.share) == (2, 0.5)
    assert (theirs.reviewers, theirs.kappa) == (("Ann", "Bo"), pytest.approx(1 / 3))


def test_decisions_about_different_evidence_are_no_pair(paired):
    paired.decide(ANN, "A")
    paired.submit(REWORDED)
    assert own(paired, ANN).outdated
    assert paired.decide(BO, "A").outcome is Outcome.HELD
    paired.decide(ANN, "A")
    assert state(paired) == ("A", "Ann", [])


def test_going_back_to_one_reviewer_keeps_the_waiting_decisions(paired):
    paired.decide(ANN, "C")
    paired.call(two_reviewers.set_two_reviewers, "items", False)
    assert state(paired) == ("C", "Ann", [])


def test_a_waiting_decision_can_be_undone(paired):
    paired.decide(ANN, "C")
    paired.undo(ANN)
    assert (state(paired), own(paired, ANN)) == ((None, None, []), None)


def test_undo_brings_back_the_label_that_was_replaced_with_its_flag(desk):
    desk.decide(ANN, "A")
    desk.submit(REWORDED)
    before = state(desk)
    assert before == ("A", "Ann", ["recommendation changed since the label"])
    for grade in ("C", None):
        desk.decide(BO, grade)
        with pytest.raises(Conflict):
            desk.undo(ANN)
        desk.undo(BO)
        assert state(desk) == before
    with pytest.raises(Conflict):
        desk.undo(ANN)


@given(st.lists(st.tuples(*[st.sampled_from("ABC")] * 2), min_size=1, max_size=30))
def test_kappa_is_cohens(grades):
    measured = Agreement({pair: grades.count(pair) for pair in grades})
    if len({grade for pair in grades for grade in pair}) == 1:
        assert measured.kappa is None
    else:
        assert measured.kappa == pytest.approx(cohen_kappa_score(*zip(*grades, strict=True)))
