import runpy

import pytest

from evgrade.domain.errors import InputError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.explanations import grade_items, prepare_studies
from evgrade.graders.registry import get_recipe
from evgrade.scales import registry
from evgrade.scales.base import rate
from tests.support.invented.studies import FIRST, as_studies, study

RULES = get_recipe("sort-rules").fit([], TrainingOptions())
NEW_FILE = """
from typing import NamedTuple


class Trials(NamedTuple):
    value: str
    pmids: list[int]


class Stars:
    name = "stars"
    values = ("**", "*", "none")

    def describe(self, study, author_year):
        return author_year

    def assess(self, studies):
        pmids = [study.pmid for study in studies if study.design == "rct"]
        return Trials("*" * len(pmids[:2]) or "none", pmids)

    def explain(self, assessment, descriptions):
        return f"Trials: {', '.join(descriptions[pmid] for pmid in assessment.pmids)}."


STARS = Stars()
"""


def test_a_new_scale_takes_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "stars.py").write_text(NEW_FILE)
    stars = runpy.run_path(str(tmp_path / "stars.py"))["STARS"]
    monkeypatch.setattr(registry, "SCALES", [*registry.SCALES, stars])

    studies = [study(), study(1, "cohort")]
    assert rate(registry.get_scale("stars"), studies, {FIRST: "Abara 2011"}) == (
        "stars",
        "*",
        "Trials: Abara 2011.",
    )


def test_sort_rates_as_its_rules_grade():
    studies = [study(), study(1)]
    [graded] = grade_items(RULES, [prepare_studies(RULES, as_studies(studies), {})])
    assert rate(registry.get_scale("sort"), studies, {}) == ("sort", "A", graded.reason)


def test_an_unknown_scale_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="Choose from: sort"):
        registry.get_scale("stars")
