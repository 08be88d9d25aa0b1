"""Write the invented manuscript: `python scripts/make_manuscript.py [FILE]`.

It cites examples/records.xml. The same text always gives the same bytes.
"""

import io
import re
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.shared import Cm
from docx.text.paragraph import Paragraph

TITLE = "Nine invented treatments in primary care"
TEXT = (
    "This manuscript is an invented example. No author, drug, journal, study or result in it is "
    "real, and none of it is medical information.",
    "Velmarin is the best studied of these drugs.^1-3^ Tospiride is newer,^4,5^ and the evidence "
    "for the others is thinner. Table 1 gives the usual doses, and Table 2 what we recommend.",
)
DOSES = (
    ("Drug", "Usual dose", "Use"),
    ("Velmarin", "75 mg daily", "After a stroke"),
    ("Tospiride", "50 mg at onset", "Migraine"),
    ("Nirvastane", "20 mg at night", "High cholesterol"),
)
HEADER = ("Clinical recommendation", "Evidence rating", "Comments")
# Between carets are superscripts.
RECOMMENDATIONS = (
    (
        "Offer velmarin after an ischaemic stroke, also to patients over age 75.^1-3^",
        "A",
        "Systematic review and two large trials",
    ),
    ("Offer tospiride for migraine attacks.^4,5^", "A", "Systematic review and a recent trial"),
    (
        "Cardelix shortens the cough of acute bronchitis.^6,7^",
        "A",
        "Systematic review and a large trial",
    ),
    ("Ambrofen gel may help some patients with chronic back pain.^8,9^", "B", "Trials disagree"),
    ("Avoid quenzolol in older adults at risk of falling.^10-12^", "B", "Observational studies"),
    (
        "Consider pelzomab for children with severe asthma.^13,14^",
        "A",
        "Randomised trial and a cohort study",
    ),
    ("Consider nirvastane to lower LDL cholesterol.^15,16^", "B", "One short trial"),
    (
        "Try dorlaxetine for persistent hiccups when other measures fail.^17-20^",
        "C",
        "Case series and expert opinion",
    ),
    ("Offer solvatide for knee osteoarthritis.^15^", "B", "Randomised trial"),
)
LEGEND = (
    "A = consistent, good-quality patient-oriented evidence; B = inconsistent or limited-quality "
    "patient-oriented evidence; C = consensus, disease-oriented evidence, opinion or case series."
)
REFERENCES = (
    "Aldermoor K, Brisset P, Covane L. Velmarin for preventing recurrent stroke. "
    "Invent Database Syst Rev. 2022;14(6):IR000101.",
    "Dunmarrow T, Ellisk R, Farrowby N, et al. Velmarin after ischaemic stroke: a randomised, "
    "double-blind, placebo-controlled trial. Invent J Gen Med. 2019;61(4):311-322.",
    "Hallowen M, Istrane J, Jorvik A. Velmarin and recurrent stroke in adults over 75. "
    "Invent J Gen Med. 2021;63(9):845-856.",
    "Kestrane B, Lomrey D. Tospiride for acute migraine in adults. "
    "Invent Database Syst Rev. 2020;12(11):IR000104. doi:10.5555/example.104",
    "Marchell E, Norvane C, Ostrell F. Tospiride for migraine attacks in general practice: a "
    "randomised controlled trial. Invent Ann Fam Pract. Published online November 14, 2023.",
    "Thornvale K, Underwick L. Cardelix for acute bronchitis. "
    "Invent Database Syst Rev. 2023;15(2):IR000120.",
    "Quennell H, Rushmoor I, Stavrell J. Cardelix in acute bronchitis: a randomised, "
    "placebo-controlled trial. Invent J Gen Med. 2020;62(10):930-939.",
    "Pellarin G, Quillon H. Ambrofen gel for chronic low back pain. "
    "Invent Database Syst Rev. 2018;10(3):IR000106.",
    "Ravenick I, Sorrelby J. Ambrofen gel or usual care for persistent back pain: an open-label "
    "pilot trial. Invent Ann Fam Pract. 2020;34(5):402-408.",
    "Tamworthy L, Ulvane M, Varrick N. Quenzolol use and hip fracture in older women: a "
    "prospective cohort study. Invent J Epidemiol. 2017;46(7):1120-1129.",
    "Wexmoor O, Yarrell P. Falls leading to hospital admission among users of quenzolol: a "
    "case-control study. Invent J Epidemiol. 2015;44(1):58-66.",
    "Ashgrell D. Prescribing for Older Adults. 3rd ed. Invented Press; 2018.",
    "Ivermoor Z, Jessarin A, Kelvane B. Pelzomab to prevent asthma attacks in children: a "
    "randomised trial. Invent J Gen Med. 2017;59(12):1201-1210.",
    "Larkwell C, Mossarin D. Asthma attacks before and after starting pelzomab: a retrospective "
    "cohort study. Invent J Epidemiol. 2021;50(3):488-496.",
    "Zellwick Q, Ambrell R, Birchane S. Effect of nirvastane on LDL cholesterol and C-reactive "
    "protein: a 12-week randomised trial. Invent Clin Rep. 2021;27(8):633-640.",
    "Corvane T, Delmarch U. Nirvastane reduces aortic lipid deposits in cholesterol-fed rabbits. "
    "Invent Clin Rep. 2019;25(2):141-147.",
    "Elsworthy V, Fennrick W. Dorlaxetine for persistent hiccups: a series of seven cases. "
    "Invent Clin Rep. 2016;22(10):877-880.",
    "Garrowen X. Hiccups that will not stop: a practical review. "
    "Invent Ann Fam Pract. 2018;32(6):515-521.",
    "Hestrell Y. Dorlaxetine for hiccups: a word of caution. Invent Ann Fam Pract. 2019;33(1):12.",
    "Brackwell S, Dovrane M. Hiccups after abdominal surgery: a survey of ward practice. "
    "Invent Clin Rep. 2012;18(4):290-294.",
)
WRITTEN = datetime(2025, 1, 1)


def manuscript() -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = TITLE, "evgrade", "An invented example"
    about.created = about.modified = WRITTEN
    document.add_heading(TITLE, 0)
    for text in TEXT:
        write(document.add_paragraph(), text)
    _add_table(document, "Table 1. Usual doses", DOSES, (5, 5, 5))
    rows = (HEADER, *RECOMMENDATIONS)
    _add_table(document, "Table 2. SORT: key recommendations for practice", rows, (8, 2.5, 4.5))
    document.add_paragraph(LEGEND)
    document.add_heading("References", 1)
    for reference in REFERENCES:
        document.add_paragraph(reference, style="List Number")
    return document


def _add_table(
    document: Document, title: str, rows: tuple[tuple[str, ...], ...], widths: tuple[float, ...]
) -> None:
    """The title is a row of merged cells above the header, as journals set it."""
    table = document.add_table(rows=1, cols=len(widths), style="Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    write(table.cell(0, 0).merge(table.cell(0, len(widths) - 1)).paragraphs[0], title, bold=True)
    for number, texts in enumerate(rows):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            write(cell.paragraphs[0], text, bold=number == 0)
    document.add_paragraph()


def write(paragraph: Paragraph, text: str, *, bold: bool = False) -> None:
    for at, part in enumerate(re.split(r"\^", text)):
        if part:
            run = paragraph.add_run(part.replace("-", "–") if at % 2 else part)
            run.bold, run.font.superscript = bold or None, bool(at % 2) or None


def save(document: Document, path: Path) -> None:
    document.save(stream := io.BytesIO())
    with zipfile.ZipFile(stream) as stamped, zipfile.ZipFile(path, "w") as undated:
        for name in stamped.namelist():
            undated.writestr(zipfile.ZipInfo(name), stamped.read(name), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    example = Path(__file__).resolve().parents[1] / "examples/manuscript.docx"
    save(manuscript(), Path(sys.argv[1]) if sys.argv[1:] else example)
