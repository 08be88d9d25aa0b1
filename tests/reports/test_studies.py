import csv
import json
from dataclasses import replace

import openpyxl
import pytest

from evgrade.domain.findings.appraisal import TITLE, Source
from evgrade.inputs.columns import STUDY_COLUMNS
from evgrade.inputs.evidence import read_evidence
from evgrade.reports.studies.rows import study_rows
from evgrade.reports.studies.writing import write_studies
from tests.reports.invented import MARKUP, SIGNATURE, cited, load_studies

LINK = "https://pubmed.ncbi.nlm.nih.gov/900000003/"


@pytest.fixture
def written(tmp_path, result):
    deciding = cited(3, deciding=True, correction_id=1)
    results = [
        result("a", citations=[cited(1, "retracted"), cited(2, level=3), deciding]),
        result("b", citations=[cited(4, "unresolved"), cited(5, "not_found"), cited(2, level=3)]),
    ]

    def write(format, load=load_studies):
        write_studies(results, load, format, out := tmp_path / f"studies.{format}")
        return out

    return write


def test_each_item_and_citation_has_a_row_with_the_deciding_first(written):
    rows = list(map(json.loads, written("jsonl").read_text().splitlines()))
    assert [(row["id"], row["status"], row["level"], row["deciding"]) for row in rows] == [
        ("a", "used", 2, True),
        ("a", "used", 3, False),
        ("a", "retracted", None, False),
        ("b", "used", 3, False),
        ("b", "unresolved", None, False),
        ("b", "not_found", None, False),
    ]
    expected = {
        "author_year": "Author3 2020",
        "url": LINK,
        "design": "rct",
        "sample_size": 1200,
        "population": "We enrolled adults.",
        "intervention": "We gave a tablet.",
        "outcome": "Pain fell.",
        "effect": "RR 0.5 (95% CI 0.4 to 0.7)",
        "corrections": f"allocation concealed (corrected by {SIGNATURE})",
    }
    assert {name: rows[0][name] for name in expected} == expected
    assert "Limits: not blinded." in rows[0]["quality"]
    assert rows[1]["quality"].endswith("Not reported: concealment. Unsure: over 80% followed up.")
    assert (rows[2]["title"], rows[2]["effect"]) == (MARKUP, None)


def test_a_study_is_loaded_once_however_many_items_cite_it(result, monkeypatch):
    def load(snapshots):
        asked.extend(snapshots)
        return load_studies(snapshots)

    asked = []
    monkeypatch.setattr("evgrade.reports.studies.rows._BATCH", 2)
    results = [result(f"item {n}", citations=[cited(2), cited(3)]) for n in range(3)]
    rows = list(study_rows(results, load))
    assert len(asked) == 2
    assert [tuple(row) for row in rows] == [STUDY_COLUMNS] * 6


def test_quality_tells_of_a_stated_certainty_and_of_unreported_losses(written):
    def load(sightings):
        found = {"certainty": "very_low", "attrition": "not_reported"}
        found["sources"] = {"certainty": Source("sentence", 1, 0, 10)}
        return {
            key: replace(study, appraisal=study.appraisal.changed(**found))
            for key, study in load_studies(sightings).items()
        }

    quality = json.loads(written("jsonl", load).read_text().splitlines()[0])["quality"]
    assert quality.endswith("loss to follow-up. GRADE certainty: very low.")


@pytest.mark.parametrize("design", ["opinion", "narrative_review", "animal", "case_report"])
def test_an_outcome_is_no_strength_where_it_cannot_raise_the_level(written, design):
    def load(sightings):
        found = {"design": design, "level": 3, "sources": {"outcome_type": TITLE}}
        return {
            key: replace(study, appraisal=study.appraisal.changed(**found, unsure={}))
            for key, study in load_studies(sightings).items()
        }

    assert "Strengths" not in written("jsonl", load).read_text()


def test_spreadsheets_hold_the_same_rows_and_the_workbook_links_them(written):
    with written("csv").open(newline="") as stream:
        header, *rows = csv.reader(stream)
    sheet = openpyxl.load_workbook(written("xlsx")).active
    assert [[str(value or "") for value in row] for row in sheet.values] == [header, *rows]
    assert sheet.cell(2, header.index("url") + 1).hyperlink.target == LINK


def test_ris_has_each_study_once_and_reads_back(written):
    out = written("ris")
    records = out.read_text().split("ER  - \n\n")
    assert (len(records), records[-1]) == (6, "")
    assert "KW  - Retracted Publication\nN1  - Cited by a: retracted.\n" in records[0]
    assert records[1].startswith("TY  - JOUR\nAU  - Author2, A.B.\nAU  - Other, C.\n")
    assert records[1].endswith("N1  - Cited by a: level 3.\nN1  - Cited by b: level 3.\n")
    assert "SP  - 10\nEP  - 19\n" in records[1]
    assert records[3].startswith("TY  - GEN\nTI  - An invented handbook, 2019\n")
    (item,) = read_evidence(out)
    pmids = [citation.pmid for citation in item.citations]
    assert pmids == [900000001, 900000002, 900000003, None, 900000005]


@pytest.mark.parametrize(
    ("change", "lines"),
    [
        ({"authors": ("van Berg JA Jr",)}, "AU  - van Berg, J.A., Jr\n"),
        ({"authors": ("Invented Trial Group",)}, "AU  - Invented Trial Group,\n"),
        ({"pages": "1723-31"}, "SP  - 1723\nEP  - 1731\n"),
        ({"pages": "e12-4; discussion e15"}, "SP  - e12-4; discussion e15\n"),
        ({"volume": "3\r\nER  - \nTY  - BOOK"}, "VL  - 3 ER - TY - BOOK\n"),
    ],
)
def test_ris_spells_names_and_pages_as_reference_managers_do(written, change, lines):
    def changed(record):
        details = record.publication.details._replace(**change)
        return replace(record, publication=replace(record.publication, details=details))

    def load(sightings):
        return {key: changed(record) for key, record in load_studies(sightings).items()}

    assert lines in written("ris", load).read_text()
