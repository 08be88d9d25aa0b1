"""Write the invented guideline: `python scripts/make_guideline.py`. Its PDF needs LibreOffice.

It cites examples/records.xml, and every reference of it is there.
"""

import runpy
import subprocess
from pathlib import Path

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

ROOT = Path(__file__).resolve().parents[1]
MANUSCRIPT = runpy.run_path(str(ROOT / "scripts/make_manuscript.py"))
TITLE = "Guideline on nine invented treatments"
INTRODUCTION = (
    "This guideline is an invented example. No author, drug, journal, study or result in it is "
    "real, and none of it is medical information. Each recommendation has a class, which weighs "
    "benefit against harm, and a level of evidence. Level A rests on several randomised trials or "
    "a meta-analysis, level B on one randomised trial or on large non-randomised studies, and "
    "level C on consensus, small studies or retrospective ones."
)
HEADER = ("Recommendations", "Class^a^", "Level^b^")
FOOTNOTES = "^a^Class of recommendation. ^b^Level of evidence."
# Each section's heading, text, rows and abbreviations. Between carets are superscripts.
SECTIONS = (
    (
        "Prevention",
        "Velmarin is the best studied of these drugs.^1-3^ The harms of quenzolol are known only "
        "from observational studies,^10,11^ and nirvastane has had one short trial.^14^",
        (
            ("After a stroke",),
            (
                "Velmarin is recommended after an ischaemic stroke, also at age ≥75 years, to "
                "prevent another stroke.^1-3^",
                "I",
                "A",
            ),
            ("In older adults",),
            ("Quenzolol is not recommended in older adults at risk of falling.^10,11^", "III", "B"),
            ("A review of all medicines is recommended after a fall.", "I", "C"),
            ("Cholesterol",),
            ("Nirvastane should be considered to lower LDL cholesterol.^14,15^", "IIa", "A"),
        ),
        "LDL = low-density lipoprotein.",
    ),
    (
        "Treatment",
        "Tospiride is newer,^4,5^ and the evidence for the others is thinner. Cardelix did not "
        "shorten acute bronchitis in a large trial or in a systematic review.^6,7^",
        (
            ("Pain",),
            ("Tospiride is recommended for migraine attacks in adults.^4,5^", "I", "A"),
            ("Ambrofen gel may be considered for chronic low back pain.^c 8,9^", "IIb", "B"),
            ("Chest and airways",),
            ("Cardelix is not recommended for acute bronchitis.^6,7^", "III", "A"),
            (
                "Pelzomab should be considered in children with severe asthma to prevent "
                "attacks.^12,13^",
                "IIa",
                "B",
            ),
            (
                "Dorlaxetine may be considered for persistent hiccups when other measures "
                "fail.^16-18^",
                "IIb",
                "C",
            ),
        ),
        "^c^For up to 12 weeks.",
    ),
)
SUMMARY = (
    ("Velmarin is recommended after an ischaemic stroke to prevent another stroke.", "I", "A"),
    ("Quenzolol is not recommended in older adults at risk of falling.", "III", "B"),
    ("Tospiride is recommended for migraine attacks in adults.", "I", "A"),
    ("Cardelix is not recommended for acute bronchitis.", "III", "A"),
)
# Without the manuscript's book, and its reference that has no record.
REFERENCES = (*MANUSCRIPT["REFERENCES"][:11], *MANUSCRIPT["REFERENCES"][12:19])
WIDTHS = (5.1, 1.4, 1.4)


def guideline() -> Document:
    """Set the guideline in two columns."""
    document, write = docx.Document(), MANUSCRIPT["write"]
    about = document.core_properties
    about.title, about.author, about.comments = TITLE, "evgrade", "An invented example"
    about.created = about.modified = MANUSCRIPT["WRITTEN"]
    font = document.styles["Normal"].font
    font.name, font.size = "Arial", Pt(9)
    page = document.sections[0]
    page.left_margin = page.right_margin = Cm(2.2)
    page._sectPr.find(qn("w:cols")).set(qn("w:num"), "2")
    page.header.paragraphs[0].text = "An invented example"
    document.add_heading(TITLE, 1)
    write(document.add_paragraph(), INTRODUCTION)
    for heading, text, rows, legend in (*SECTIONS, ("What to do and not to do", "", SUMMARY, "")):
        document.add_heading(heading, 2)
        if text:
            write(document.add_paragraph(), text)
        table = document.add_table(rows=0, cols=len(WIDTHS), style="Table Grid")
        table.autofit = False
        for column, width in zip(table.columns, WIDTHS, strict=True):
            column.width = Cm(width)
        for texts in (HEADER, *rows):
            cells = table.add_row().cells
            if len(texts) == 1:
                cells[0].merge(cells[-1])
            for cell, words in zip(cells, texts, strict=False):
                write(cell.paragraphs[0], words, bold=texts is HEADER or len(texts) == 1)
        write(document.add_paragraph(), f"{FOOTNOTES} {legend}".strip())
    document.add_heading("References", 2)
    for reference in REFERENCES:
        document.add_paragraph(reference, style="List Number")
    return document


if __name__ == "__main__":
    path = ROOT / "examples/guideline.docx"
    MANUSCRIPT["save"](guideline(), path)
    convert = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", str(path.parent)]
    subprocess.run([*convert, str(path)], check=True)
