"""The invented records in examples/ are appraised as their README says."""

import csv
from pathlib import Path

import pytest

from evgrade.graders.studies import analyse
from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Publication
from evgrade.scales.sort.rules import assess

EXAMPLES = Path(__file__).parents[3] / "examples"
EXPECTED = {
    900000101: ("systematic_review", 21640, "benefit"),
    900000102: ("rct", 6204, "benefit"),
    900000105: ("rct", 1310, "benefit"),
    900000107: ("rct", 58, "no_difference"),
    900000108: ("cohort", 9310, "harm"),
    900000109: ("case_control", 640, "harm"),
    900000110: ("rct", 96, "benefit"),
    900000111: ("animal", None, "benefit"),
    900000112: ("case_report", 7, None),
    900000113: ("narrative_review", None, None),
    900000117: ("cohort", 284, "benefit"),
    900000118: ("protocol", None, None),
    900000119: ("rct", 2061, "no_difference"),
}


@pytest.fixture(scope="module")
def appraisals():
    records = [each for each in read_publications(EXAMPLES / "records.xml") if not each.retracted]
    return {each.pmid: each for each in [study.appraisal for study in analyse(records, ())]}


@pytest.mark.parametrize("pmid", EXPECTED)
def test_design_size_and_direction(appraisals, pmid):
    found = appraisals[pmid]
    assert (found.design, found.sample_size, found.direction) == EXPECTED[pmid]


def test_a_record_is_read_alike_alone_and_in_a_batch():
    records = [Publication(900000001), *read_publications(EXAMPLES / "records.xml")]
    together = [(each.appraisal, each.sentences) for each in analyse(records, ())]
    alone = [analyse([record], ())[0] for record in records]
    assert together == [(each.appraisal, each.sentences) for each in alone]


def test_the_rules_give_the_grades_in_the_readme(appraisals):
    grades = []
    for item in csv.DictReader((EXAMPLES / "evidence.csv").read_text().splitlines()):
        pmids = [pmid for pmid in map(int, item["pmids"].split()) if pmid in appraisals]
        grades.append(assess(appraisals[pmid] for pmid in pmids).grade)
    assert grades == [*"AAABBBCC", None]
