"""Sentences that carry their own grade."""

import pytest

from tests.inputs.manuscripts.invented import LIST, REFERENCES, rows_of
from tests.support.invented.word import HEADER, docx, paragraph, reference_list, table

WORD_LIST = reference_list(REFERENCES)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Ice helps (SOR: B, based on two small trials).¹˒²", [("Ice helps.", "B", [1, 2])]),
        ("Ice helps (SOR: B).1,3-4 Heat is popular.", [("Ice helps.", "B", [1, 3, 4])]),
        ("Gout hurts.5 Ice helps [2] (SOR B).", [("Ice helps.", "B", [2])]),
        ("Gout hurts. Ice helps.² (SOR: A) Heat is popular.", [("Ice helps.", "A", [2])]),
        (
            "Ice, e.g. 2.5 kg vs. none, helps (strength of recommendation [SOR]: A, a review of "
            "randomised trials [RCTs]).",
            [("Ice, e.g. 2.5 kg vs. none, helps.", "A", [])],
        ),
        (
            "Ice helps gout (SOR: A),¹ but heat does not help it (SOR: C).²",
            [("Ice helps gout.", "A", [1]), ("Heat does not help it.", "C", [2])],
        ),
        (
            "Gout yields to ice (SOR: B) and rest (SOR: C).³",
            [("Gout yields to ice.", "B", [3]), ("Gout yields to ice … rest.", "C", [3])],
        ),
        ("Ice (SOR: B) eases gout.⁴ So may rest.", [("Ice eases gout.", "B", [4])]),
        (
            "Ice eases the pain of\ngout (SOR:\nB, one trial).⁴",
            [("Ice eases the pain of gout.", "B", [4])],
        ),
    ],
)
def test_a_sentence_with_its_grade_is_an_item(read, text, rows):
    assert rows_of(read(f"Evidence-based answer\n\n{text}\n\n{LIST}")) == rows


@pytest.mark.parametrize(
    ("remark", "rating", "extra"),
    [
        ("Class I, Level B1", "B1", {"Class": "I"}),
        ("COR 2b, LOE C-LD", "C-LD", {"COR": "2b"}),
        ("Level of Evidence: B", "B", {}),
        ("strong recommendation, very low-certainty evidence", "very low", {"Strength": "strong"}),
        ("Grade 1B", "1B", {}),
        ("Grade B, level 2b", "2b", {"Grade": "B"}),
        ("B recommendation", None, {"Strength": "B"}),
    ],
)
def test_another_scales_level_is_a_claimed_rating(read, remark, rating, extra):
    (item,) = read(docx(paragraph(f"Ice helps ({remark}).^1^"), WORD_LIST))
    assert (item.recommendation, item.claimed_grade) == ("Ice helps.", None)
    assert (item.claimed_rating, item.extra) == (rating, extra | {"Reference numbers": "1"})


@pytest.mark.parametrize("remark", ["class III", "grade 3", "level 2", "high", "SOR is a scale"])
def test_other_remarks_are_no_grades(read, remark):
    text = f"Ice helps (SOR: B). Some patients are very ill ({remark})."
    assert len(read(docx(paragraph(text), WORD_LIST))) == 1


def test_the_question_and_the_basis_are_kept_and_no_list_is_needed(read):
    (item,) = read("Does ice help gout?\n\nYes, ice eases the pain (SOR: B, one small trial).\n")
    assert (item.question, item.extra) == ("Does ice help gout?", {"Basis": "one small trial"})


def test_a_sentence_that_repeats_a_tables_row_is_one_item(read):
    prose = paragraph("Ice helps (SOR: B). Rest helps too (SOR: C).^2^")
    items = read(docx(prose, table(HEADER, ("Ice helps.^1^", "B", "")), WORD_LIST))
    assert rows_of(items) == [("Rest helps too.", "C", [2]), ("Ice helps.", "B", [1])]
