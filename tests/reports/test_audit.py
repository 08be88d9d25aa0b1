import re
import shutil
import subprocess

import docx
import pytest

from evgrade.domain.claims import Support
from evgrade.domain.errors import InputError
from evgrade.domain.grading.results import Driver
from evgrade.domain.references import Candidate, GoneRow, Match, MatchStatus
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports import summary as digest
from evgrade.reports.word.audit import write_audit
from tests.reports.invented import MARKUP, SIGNATURE, cited, cover, load_studies
from tests.reports.reading import sections_of, table_rows


@pytest.fixture
def audit(tmp_path):
    def written(results, references=None, gone=(), **about):
        summary = digest.summarise_results(results, load_studies)
        for item in summary.listed:
            item.references = references or {}
        write_audit(tmp_path / "audit.docx", cover(**about), summary, gone)
        return docx.Document(tmp_path / "audit.docx")

    return written


def test_it_replaces_an_earlier_audit_but_no_ones_document(audit, result, tmp_path):
    audit([result()])
    edited = audit([result()])
    edited.core_properties.last_modified_by = "An editor"
    for document in (edited, docx.Document()):
        document.save(path := tmp_path / "audit.docx")
        before = path.read_bytes()
        with pytest.raises(InputError, match="Choose another name"):
            audit([result()])
        assert path.read_bytes() == before


def test_it_has_its_parts_in_order_in_words_own_styles_with_links(audit, result):
    studies = [cited(1, level=3), cited(2, deciding=True, correction_id=1)]
    drivers = [Driver("a large trial", 0.4), Driver("no blinding", -0.2), Driver("its age", -0.1)]
    document = audit([result(citations=studies, rules_grade="C", drivers=drivers)])
    assert [each.text for each in document.paragraphs if each.style.name == "Heading 1"] == [
        "What needs action",
        "Recommendations and grades",
        "Evidence tables",
        "Method and accuracy",
    ]
    for table in document.tables:
        assert table.style.name == "Table Grid"
        repeated = [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows]
        assert repeated == [True] + [False] * (len(repeated) - 1)
    (row,), (deciding, other) = map(table_rows, document.tables)
    assert row["Our grade"] == "B\n60% likely\nrules: C"
    assert (deciding["Level"], other["Level"]) == ("2, deciding", "3")
    assert deciding["Design and size"] == "Randomised trial\nn = 1,200"
    assert deciding["Effect"] == "RR 0.5 (95% CI 0.4 to 0.7)"
    assert (deciding["Population"], deciding["Outcome"]) == ("We enrolled adults.", "Pain fell.")
    assert f"allocation concealed (corrected by {SIGNATURE})" in deciding["Quality"]
    (link,) = document.tables[1].cell(1, 0).paragraphs[0].hyperlinks
    assert (link.text, link.url) == ("Author2 2020", "https://pubmed.ncbi.nlm.nih.gov/900000002/")
    sections = sections_of(document)
    assert (
        "Towards A: a large trial. Towards C: no blinding; its age." in sections["Evidence tables"]
    )
    assert "Nothing was found" in sections["What needs action"]
    assert "55.0% (95% interval 50.0% to 60.0%" in sections["Method and accuracy"]


def test_each_point_for_action_names_its_rows_and_references(audit, result):
    retracted, stray = cited(1, "retracted"), cited(2, deciding=True, warning="off topic")
    doubtful, mistaken = cited(3, "unresolved", cause="ambiguous"), cited(4)
    perhaps = (Candidate(900000009, "Author9 2019", "A title", "Invented J 2019"),)
    references = {
        doubtful.citation: Match(7, "As typed.", None, MatchStatus.AMBIGUOUS, perhaps),
        mistaken.citation: Match(
            8, "Too.", mistaken.pmid, MatchStatus.MATCHED, perhaps, wrong_identifier=True
        ),
    }
    label = {"human_grade": "C", "labelled_by": "Reviewer 1", "why": "too short"}
    results = [
        result("a", citations=[retracted, stray], review_causes=[ReviewCause.OFF_TOPIC]),
        result("b", citations=[retracted, doubtful, mistaken], claimed_grade="B", **label),
        result("c", None, error="The worker died.", citations=[cited(5, "failed")]),
    ]
    gone = [GoneRow("d", "Advise rest.", "A", "Reviewer 2")]
    sections = sections_of(audit(results, references, gone))
    for heading, points in {
        "Retracted or deleted papers": ["Author1 2020, in rows 1, 2: retracted."],
        "Unmatched references": [
            "Reference 7, in row 2: ambiguous. “As typed.” Perhaps Author9 2019, Invented J 2019.",
            "Author4 2020 [8], in row 2: wrong identifier.",
            "PMID 900000005, in row 3: failed.",
        ],
        "Citations off topic": ["Author2 2020, in row 1: off topic."],
        "Disputed grades": ["Row 2 (“b”): claimed B, graded C. Reviewer 1 chose C: too short"],
        "Could not be checked": ["Row 3 (“c”): not graded. The worker died."],
        "Rows that this draft lacks": ["Advise rest. (Reviewer 2 chose A.)"],
    }.items():
        assert all(point in sections[heading] for point in points), sections[heading]
    assert sections["Unmatched references"].count("Perhaps") == 1


def test_only_a_claim_above_the_range_needs_action_and_the_unchecked_are_counted_apart(
    audit, result
):
    results = [
        result("above", claimed_grade="A", grade_range="BC"),
        result("within", claimed_grade="C", grade_range="BC"),
        result("below", "A", claimed_grade="C", grade_range="AB"),
        result("no evidence", None, claimed_grade="A"),
        result("in part", claimed_grade="A", citations=[cited(1), cited(2, "not_found")]),
        result("stray", claimed_grade="B", review_causes=[ReviewCause.OFF_TOPIC]),
    ]
    document = audit(results)
    assert document.paragraphs[2].text == (
        "6 claimed grades: 1 borne out, 2 disputed, 1 lower than the evidence allows, "
        "2 could not be checked."
    )
    assert "55% of the time" in document.paragraphs[3].text
    sections = sections_of(document)
    assert (
        "Row 1 (“above”): claimed A, the evidence bears B or C. Based on one cohort study. "
        "Lower the grade to B or C, or cite stronger evidence." in sections["Disputed grades"]
    )
    assert "First settle the 1 citation that could not be read" in sections["Disputed grades"]
    assert not re.search("Row [234]", sections["Disputed grades"])
    assert "Row 4" in sections["Could not be checked"]
    assert "claimed C, the evidence bears A or B." in sections["Notes, which need no action"]


def test_an_unsupported_recommendation_comes_with_its_studys_words_once(audit, result):
    def claim(name, support, reason=None, quote=None):
        studies = [cited(2, quote="Beside the point."), cited(1, quote=quote)]
        causes = [support.review_cause] if support and support.review_cause else []
        found = {"support": support, "support_reason": reason, "review_causes": causes}
        found["claimed_grade"] = "B"
        return result(name, recommendation=f"Offer {name}.", citations=studies, **found)

    opposed = "PMID 900000001 found otherwise: “It failed.” PMID 900000002 is unclear."
    document = audit(
        [
            claim("a", Support.CONTRADICTED, opposed, "It failed."),
            claim("b", Support.NOT_SHOWN, "PMID 900000001 is of adults.", "Adults got better."),
            claim("c", Support.SUPPORTED),
            claim("d", Support.UNSURE),
            claim("e", None),
            claim("f", Support.UNSURE).changed(model_grade=None, grade_range=None),
        ]
    )
    assert document.paragraphs[2].text == (
        "6 recommendations: 1 supported by the cited studies, 1 contradicted, 1 not shown, "
        "1 left open by the abstracts, 2 could not be checked."
    )
    assert document.paragraphs[3].text == "6 claimed grades: 3 borne out, 3 could not be checked."
    sections = sections_of(document)
    contradicted = sections["Recommendations that their studies contradict"]
    assert f"Row 1 (“Offer a.”): {opposed} See Author1 2020." in contradicted
    not_shown = sections["Recommendations that their studies do not show"]
    assert "is of adults. Author1 2020 says: “Adults got better.”" in not_shown
    assert "Other points to check" not in sections


def test_any_text_stays_text(audit, result):
    document = audit([result(recommendation=f"{MARKUP} a\x0bb\x00 \ud800\nnext")])
    wording = table_rows(document.tables[0])[0]["Recommendation"]
    assert wording.startswith(f"{MARKUP} a b\ufffd \ufffd next")


def test_it_says_what_it_lacks(audit, result, monkeypatch):
    monkeypatch.setattr(digest, "MOST_ITEMS", 2)
    monkeypatch.setattr(digest, "MOST_STUDIES", 1)
    results = [result(str(n)) for n in range(5)] + [result(citations=[cited(2, "retracted")])]
    document = audit(results, pending=3)
    opening = " ".join(paragraph.text for paragraph in document.paragraphs)
    for expected in ("6 rows: 0 A, 6 B", "lacks 3 rows", "holds 2 of the rows", "too many"):
        assert expected in opening
    assert [row["Row"] for row in table_rows(document.tables[0])] == ["1", "6"]


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftotext")),
    reason="LibreOffice or Poppler is not installed",
)
def test_rendered_pages_repeat_the_header_with_no_heading_broken(audit, result, tmp_path):
    audit([result(f"item{n}", recommendation="Offer rest. " * 12) for n in range(12)])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "audit.docx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "-layout", "audit.pdf", "-"], cwd=tmp_path)
    pages = [page.split() for page in text.decode().split("\f") if "likely" in page]
    assert len(pages) > 1
    assert all({"Recommendation", "Claimed", "Flags"} <= set(words) for words in pages)
