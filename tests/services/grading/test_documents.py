"""What is kept of a document: its claimed ratings, and the references that people choose."""

import io

import pytest

from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.inputs.files import NamedStream
from evgrade.services.grading import submission, uploads
from evgrade.services.grading.foreground import run_in_foreground
from tests.support.invented.papers import CITED, OTHER, OTHER_CITED, PAPER
from tests.support.invented.word import docx, paragraph, reference_list, table

ROW = "velmarin-eases-gout"


def answer(*references):
    return docx(paragraph("Velmarin eases gout (SOR: B)."), reference_list(references))


def grade(grading, content):
    asked = submission.Submission(NamedStream(io.BytesIO(content), "gout.docx"), offline=True)
    job_id = submission.submit(grading.workspace, asked, foreground=True)
    return grading.results(run_in_foreground(grading.workspace, job_id).id)


@pytest.fixture
def choose(grading):
    grading.store(PAPER, OTHER)
    content = answer(CITED, OTHER_CITED)
    upload = grading.call(uploads.receive, "gout.docx", content, each=False, offline=True, by="Ann")

    def chosen(numbers, by="Ann", seen=0, row=ROW):
        uploads.choose_references(grading.workspace, upload, row, numbers, by=by, seen=seen)
        return uploads.preview(grading.workspace, upload).uncited[row]

    return chosen


def test_a_claimed_rating_is_stored_follows_the_draft_and_survives_a_regrade(grading):
    def guideline(level):
        rows = table(("Recommendations", "Class", "Level"), ("Offer velmarin.^1^", "I", level))
        return docx(rows, reference_list([CITED]))

    grading.store(PAPER)
    (result,) = grade(grading, guideline("A"))
    assert (result.claimed_rating, result.claimed_grade, result.extra["Class"]) == ("A", None, "I")
    assert "claimed grade disputed" not in result.review_causes
    grade(grading, guideline("B"))
    grading.regrade()
    assert [grading.results(job)[0].claimed_rating for job in (1, 2, 3)] == ["A", "B", "B"]
    assert grading.sql("SELECT claimed_rating FROM reporting.current_grades") == [("B",)]


def test_a_choice_holds_in_a_later_draft_that_renumbers_its_references(grading, choose):
    assert choose("1").numbers == [1]
    (result,) = grade(grading, answer(OTHER_CITED, CITED))
    assert [one.pmid for one in result.citations] == [PAPER.pmid]
    assert result.extra == {"References chosen by": "Ann", "Reference numbers": "2"}


def test_a_choice_is_not_applied_in_part(grading, choose):
    choose("1-2")
    (result,) = grade(grading, answer(OTHER_CITED))
    assert (result.citations, result.grade) == ([], None)


def test_a_choice_gives_way_only_to_a_person_who_has_seen_it(choose):
    first = choose("1").choice
    with pytest.raises(Conflict, match="Ann has chosen"):
        choose("2", by="Ben")
    second = choose("2", by="Ben", seen=first.id)
    assert (second.numbers, second.choice.by) == ([2], "Ben")
    assert choose("", seen=second.choice.id).numbers == []


def test_a_choice_must_name_a_row_and_references_that_are_there(choose):
    with pytest.raises(InputError, match="no reference 3"):
        choose("1-3")
    with pytest.raises(InputError, match="not a list of reference numbers"):
        choose("Smith")
    with pytest.raises(NotFound):
        choose("1", row="another")
