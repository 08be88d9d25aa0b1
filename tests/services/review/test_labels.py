"""A decision is about what its maker saw, and is never lost or overwritten in silence."""

from dataclasses import replace

import pytest

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.review.decisions import Decider
from evgrade.services.review.queue import awaiting_review
from evgrade.store.review.labels import labelled_items
from tests.services.conftest import ADVICE, FIRST, OTHER, SECOND, TRIALS
from tests.support.desk import ANN, EDITOR

RETRACTED = replace(TRIALS[0], publication_types=("Retracted Publication",))


def submit(desk, pmids=(FIRST,), advice=ADVICE, **options):
    return desk.submit({"id": "one", "pmids": list(pmids), "recommendation": advice}, **options)[0]


def state(desk):
    result = desk.item().result
    return result.human_grade, result.review_causes


def history(desk):
    return [(label.grade, label.by) for label in desk.item().decisions.labels]


def sheet(desk):
    """Gives what imports a row of a review sheet that was made now."""
    token = desk.item().decisions.now.token
    return lambda grade, by: desk.import_labels(f"id,decision,seen\none,{grade},{token}\n", by)


@pytest.fixture
def disputed(desk):
    fill_in = sheet(desk)
    fill_in("A", "Ann"), fill_in("B", "Bo")
    return fill_in


def test_a_label_outranks_the_model_and_survives_reruns_until_withdrawn(desk):
    before = submit(desk)
    desk.decide(ANN, "c", why="a house rule")
    result = submit(desk)
    assert (result.grade, result.labelled_by, result.why) == ("C", "Ann", "a house rule")
    assert (result.model_grade, result.reason) == (before.grade, before.reason)
    assert desk.sql("SELECT agree FROM reporting.model_vs_human") == [(False,)]
    desk.decide(EDITOR, None)
    assert (submit(desk).grade, submit(desk).labelled_by) == (before.grade, None)
    assert history(desk) == [("C", "Ann"), (None, "Eve")]
    with pytest.raises(Conflict, match="no label"):
        desk.decide(EDITOR, None)


def test_a_label_is_stale_while_the_citations_differ(desk):
    desk.decide(ANN, "B", "both")
    (result,) = desk.submit({"id": "both", "pmids": [OTHER]})
    assert result.human_grade is None
    assert "citations changed since the label" in result.review_causes
    assert desk.sql("SELECT item_id FROM reporting.current_grades WHERE label_is_stale") == [
        ("both",)
    ]
    assert desk.call(lambda connection: next(awaiting_review(connection, None, 1))).id == "both"
    assert desk.call(labelled_items) == []
    (result,) = desk.submit({"id": "both", "pmids": [SECOND, FIRST]})
    assert (result.human_grade, result.review_causes) == ("B", [])


@pytest.mark.parametrize("release", ["0.1.0", "later"])
def test_a_sheet_from_before_a_retraction_leaves_the_item_in_review(desk, release):
    fill_in = sheet(desk)
    desk.store(RETRACTED)
    desk.regrade()
    if release == "0.1.0":
        desk.import_labels(f"id,revision,pmids,decision\none,1,{FIRST},A\n", "Ann")
    else:
        fill_in("A", "Ann")
    assert state(desk) == ("A", ["citation retracted or deleted since the label"])
    sheet(desk)("A", "Ann")
    assert state(desk) == ("A", [])


def test_a_sheet_that_does_not_say_which_corrections_it_saw_is_recorded(desk):
    desk.correct(FIRST, "level", "3", "Bo")
    released_token = desk.item().decisions.now._replace(latest={}).token
    assert desk.import_labels(f"id,decision,seen\none,A,{released_token}\n").recorded == 1


@pytest.mark.parametrize("later", ["B", None])
def test_a_file_imported_again_does_not_undo_a_later_decision(desk, later):
    desk.import_labels("id,grade\none,A\n")
    desk.decide(EDITOR, later)
    assert desk.import_labels("id,grade\none,A\n").outdated == 1
    assert state(desk)[0] == later


def test_one_unknown_item_records_no_label(desk):
    with pytest.raises(NotFound, match="'onee'"):
        desk.import_labels("id,grade\none,B\nonee,A\n")
    assert history(desk) == []


def test_two_copies_of_a_sheet_that_differ_are_both_kept_and_neither_is_learned_from(
    desk, disputed
):
    assert state(desk) == ("B", ["reviewers disagree"])
    assert history(desk) == [("A", "Ann"), ("B", "Bo")]
    assert desk.call(labelled_items) == []


def test_only_a_sheet_made_after_a_disagreement_settles_it(desk, disputed):
    disputed("B", "Cy")
    assert state(desk) == ("B", ["reviewers disagree"])
    sheet(desk)("B", "Cy")
    assert state(desk) == ("B", [])


def test_setting_a_label_settles_a_disagreement_and_says_what_it_replaced(desk, disputed):
    assert list(map(str, desk.decide(Decider("Cy"), "A").replaced)) == ["A by Ann", "B by Bo"]
    assert state(desk) == ("A", [])


def test_a_rewritten_recommendation_puts_its_label_in_question(desk):
    submit(desk, advice="Give 1.5 mg of zorvastin for migraine.")
    desk.decide(ANN, "B")
    for rewritten in ("Do not give zorvastin.", "Give 15 mg of zorvastin for migraine."):
        causes = submit(desk, advice=rewritten).review_causes
        assert causes == ["recommendation changed since the label"]
        assert state(desk) == ("B", causes)
    submit(desk, advice="GIVE  1.5mg of Zorvastin, for migraine!")
    assert state(desk) == ("B", [])


def test_a_dry_run_changes_no_item(desk):
    desk.decide(ANN, "B")
    before = desk.sql("SELECT * FROM reporting.current_grades ORDER BY item_id")
    tried = submit(desk, [OTHER], "Something else.", model="starter")
    assert desk.sql("SELECT * FROM reporting.current_grades ORDER BY item_id") == before
    assert ([entry.pmid for entry in tried.citations], tried.human_grade) == ([OTHER], None)
