import runpy
from pathlib import Path

import pytest

from evgrade.domain.errors import InputError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.registry import get_recipe
from evgrade.scales import registry
from evgrade.scales.base import Evidence, rate
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.invented.studies import FIRST, judged, study

NEW_FILE = """
from evgrade.domain.ratings import ScaleTerms
from evgrade.scales.levels import Level, LevelScale

TERMS = ScaleTerms("stars", "Star", "count", {"**": "Trials", "*": "A trial", "none": "No trial"})


def level(body):
    return Level("*" * len(body.trials[:2]) or "none", body.cited(body.trials, "trial"))


SCALE = LevelScale(TERMS, level, alternatives=lambda body: ())
"""


def test_a_new_scale_takes_one_file_and_one_line(cli, monkeypatch):
    stars = runpy.run_path(write("stars.py", NEW_FILE))["SCALE"]
    monkeypatch.setattr(registry, "SCALES", [*registry.SCALES, stars])

    cli.store(invented(FIRST))
    items = write("items.csv", f"id,pmids,claimed_rating\nq,{FIRST},**\n")
    [result] = cli.rows("grade", items, "--offline", "--scale", "stars")
    assert result["rating"]["value"] == "*" and "claimed rating disputed" in result["review_causes"]
    cli("report", 1, "-o", "audit.docx")
    cli("report", 1, "-o", "report.html")
    assert "Star count: claimed against found" in Path("report.html").read_text()


def test_sort_rates_as_its_rules_grade():
    studies = [study(), study(1)]
    graded = judged(get_recipe("sort-rules").fit([], TrainingOptions()), *studies)
    rating = rate(registry.get_scale("sort"), Evidence(studies))
    assert (rating.value, rating.reason) == ("A", graded.reason)


def test_an_unknown_scale_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="Choose from: sort, esc"):
        registry.get_scale("stars")
