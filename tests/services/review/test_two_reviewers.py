import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from evgrade.domain.errors import Conflict
from evgrade.domain.review.decisions import Decider
from evgrade.domain.review.history import Outcome
from evgrade.domain.review.two_reviewers import Agreement
from evgrade.services.review import two_reviewers
from evgrade.services.review.decisions import set_label, undo
from evgrade.store.grading.items import find_named
from evgrade.store.review import history
from tests.services.conftest import FIRST
from tests.support.commands import write

ANN, BO = Decider("Ann", may_settle=False), Decider("Bo", may_settle=False)
EDITOR = Decider("Eve")


class Desk:
    def __init__(self, cli, workspace):
        self.cli, self.workspace = cli, workspace
        with workspace.transaction() as connection:
            self.item_id = find_named(connection, ["one"])[0].id

    def decide(self, by, grade, item="one", why=None):
        with self.workspace.transaction() as connection:
            return set_label(connection, item, grade, collection=None, by=by, why=why)[1]

    def undo(self, by):
        undo(self.workspace, self.item_id, None, by=by)

    def own(self, by):
        with self.workspace.transaction() as connection:
            return two_reviewers.own_decision(
                history.load_items(connection, [self.item_id])[self.item_id], by
            )

    def state(self):
        ((grade, by, causes),) = self.cli.sql(
            "SELECT human_grade, labelled_by, review_causes FROM reporting.current_grades "
            "WHERE item_id = 'one'"
        )
        return grade, by, [cause for cause in causes if "label" in cause or "reviewer" in cause]


@pytest.fixture
def desk(graded, workspace):
    return Desk(graded, workspace)


@pytest.fixture
def paired(desk):
    desk.cli("labels", "reviewers", "items", 2)
    return desk


def test_nothing_shows_a_first_decision_until_the_second_is_in(paired):
    assert paired.decide(ANN, "C", why="a secret").outcome is Outcome.HELD
    assert paired.state() == (None, None, ["awaits a second reviewer"])
    assert (paired.own(ANN).grade, paired.own(BO)) == ("C", None)
    views = paired.cli.sql("SELECT viewname FROM pg_views WHERE schemaname = 'reporting'")
    shown = [paired.cli.sql(f"SELECT * FROM reporting.{view}") for (view,) in views]
    shown += [paired.cli.rows("review"), paired.cli.rows("results", 1)]
    assert "a secret" not in str(shown) and "Ann" not in str(shown)
    assert "1 decision" in paired.cli("collections", "delete", "items", code=2).err

    assert paired.decide(BO, "C").outcome is Outcome.RECORDED
    assert paired.state() == ("C", "Bo", [])
    assert paired.cli.sql("SELECT labelled_by FROM reporting.label_history ORDER BY 1") == [
        ("Ann",),
        ("Bo",),
    ]


def test_one_person_is_not_two_reviewers(paired):
    paired.decide(EDITOR, "A")
    assert paired.decide(EDITOR, "B").outcome is Outcome.HELD
    assert paired.own(EDITOR).grade == "B"
    assert paired.state()[0] is None


def test_only_an_editor_settles_a_disagreement(paired):
    paired.decide(ANN, "A")
    assert paired.decide(BO, "B").disputed
    assert paired.state() == ("B", "Bo", ["reviewers disagree"])
    for attempt in (lambda: paired.decide(ANN, "A"), lambda: paired.undo(BO)):
        with pytest.raises(Conflict, match="editor"):
            attempt()
    paired.decide(EDITOR, "A")
    assert paired.state() == ("A", "Eve", [])
    paired.undo(EDITOR)
    assert paired.state() == ("B", "Bo", ["reviewers disagree"])

    paired.decide(BO, "C", "other")
    paired.decide(ANN, "C", "other")
    overall, theirs = paired.cli.rows("labels", "reviewers", "items")
    assert (overall["items"], overall["agreement"]) == (2, 0.5)
    assert (theirs["reviewers"], theirs["kappa"]) == ("Ann and Bo", pytest.approx(1 / 3, abs=1e-3))


def test_decisions_about_different_evidence_are_no_pair(paired):
    paired.decide(ANN, "A")
    paired.cli("grade", write("items.csv", f"id,pmids,recommendation\none,{FIRST},Avoid it.\n"))
    assert paired.own(ANN).outdated
    assert paired.decide(BO, "A").outcome is Outcome.HELD
    paired.decide(ANN, "A")
    assert paired.state() == ("A", "Ann", [])


def test_going_back_to_one_reviewer_keeps_the_waiting_decisions(paired):
    paired.decide(ANN, "C")
    paired.cli("labels", "reviewers", "items", 1)
    assert paired.state() == ("C", "Ann", [])


def test_a_waiting_decision_can_be_undone(paired):
    paired.decide(ANN, "C")
    paired.undo(ANN)
    assert (paired.state(), paired.own(ANN)) == ((None, None, []), None)


def test_undo_brings_back_the_label_that_was_replaced_with_its_flag(desk):
    desk.decide(ANN, "A")
    desk.cli("grade", write("items.csv", f"id,pmids,recommendation\none,{FIRST},Avoid it.\n"))
    before = desk.state()
    assert before == ("A", "Ann", ["recommendation changed since the label"])
    for grade in ("C", None):
        desk.decide(BO, grade)
        with pytest.raises(Conflict):
            desk.undo(ANN)
        desk.undo(BO)
        assert desk.state() == before
    with pytest.raises(Conflict):
        desk.undo(ANN)


@given(st.lists(st.tuples(*[st.sampled_from("ABC")] * 2), min_size=1, max_size=30))
def test_kappa_is_cohens(grades):
    measured = Agreement({pair: grades.count(pair) for pair in grades})
    if len({grade for pair in grades for grade in pair}) == 1:
        assert measured.kappa is None
    else:
        assert measured.kappa == pytest.approx(cohen_kappa_score(*zip(*grades, strict=True)))
