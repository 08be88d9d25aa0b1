"""Invented guidelines on several scales, each written as Word, HTML and JATS."""

import random
import re
from dataclasses import dataclass
from html import escape

from tests.support.invented import word

BASE = 900000000
# For each style: the header, with W for the wording's column, and the values that rows may have.
STYLES = {
    "esc": (("W", "Class^a^", "Level^b^"), ["I|A", "IIa|B", "IIb|C", "III|B", "I|B1"]),
    "acc": (("COR", "LOE", "W"), ["1|A", "2a|B-R", "2b|C-LD", "3: No Benefit|B-NR", "1|C-EO"]),
    "grade": (
        ("W", "Strength of recommendation", "Certainty of evidence"),
        ["Strong|High", "Conditional|Very low", "Strong|Moderate", "Weak|Low"],
    ),
    "oxford": (("W", "Level of evidence", "Grade"), ["1a|A", "2b|B", "4|C", "5|D"]),
    "sort": (
        ("W", "Evidence rating", "Comments"),
        ["A|Systematic review of several large trials that agree", "B|One trial", "C|Opinion"],
    ),
}
LEGEND = "CKD = chronic kidney disease; HF = heart failure."
_DRUGS = ["Velmarin", "Tospiride", "Cardelix", "Ambrofen", "Quenzolol", "Pelzomab", "Solvatide"]
_VERBS = ["is recommended", "should be considered", "may be considered", "is not recommended"]
_CLAUSES = [
    "in patients with symptomatic heart failure",
    "for secondary prevention after hospitalization",
    "when the first-line treatment is contraindicated",
    "at age ≥65 years",
    "if the eGFR is <30 mL/min/1.73 m²",
    "at 50 µg daily for 3–6 months",
    "after a multidisciplinary assessment of bleeding",
    "to reduce cardiovascular mortality",
]
_PROSE = (
    "This guideline is invented, and none of it is medical information. A committee considered "
    "the randomised trials and the observational studies of each treatment.^1,2^ "
)
_SURNAMES = ["Abend", "Brask", "Corvo", "Dunmow", "Elstree", "Farrow", "Garrick", "Hollow"]


@dataclass(frozen=True)
class Look:
    """How a guideline's pages are set."""

    columns: int = 2
    ruled: bool = True
    centred: bool = False  # the header and the ratings, across and down
    repeats_header: bool = True
    justified: bool = False


class Guideline:
    """Sections of text, each with a table, and a list of references that name their PMIDs."""

    def __init__(self, style, seed=0, tables=3, rows=12, references=40):
        rng = random.Random(seed)
        names, values = STYLES[style]
        self.wording_at = names.index("W")
        self.header = tuple("Recommendations" if name == "W" else name for name in names)
        self.references = [
            f"{rng.choice(_SURNAMES)} AB, Quill C. {rng.choice(_DRUGS)} {rng.choice(_CLAUSES[:3])}"
            f": a randomised trial. Invented J. 2020;{number}:170–172. PMID: {BASE + number}."
            for number in range(1, references + 1)
        ]
        self.sections = []  # a heading, a paragraph, and rows: a heading's text, or three cells
        self.expected = []  # each row's wording, its other cells, and the numbers that it cites
        for section in range(1, tables + 1):
            body = []
            for at in range(rows):
                if at % 5 == 0:
                    body.append(f"Treatment with {rng.choice(_DRUGS).lower()}")
                clauses = " ".join(rng.sample(_CLAUSES, rng.randint(1, 5)))
                wording = f"{rng.choice(_DRUGS)} {rng.choice(_VERBS)} {clauses} in group {section}"
                wording += f"{'abcdefghijklmnopqrstuvwxyz'[at % 26] * (1 + at // 26)}."
                first = rng.randint(1, references - 6)
                cited, numbers = rng.choice(
                    [
                        ("", []),
                        (f"^{first}^", [first]),
                        (
                            f"^{first},{first + 2}–{first + 5}^",
                            [first, *range(first + 2, first + 6)],
                        ),
                    ]
                )
                cells = rng.choice(values).split("|")
                self.expected.append((wording, tuple(cells), numbers))
                body.append((*cells[: self.wording_at], wording + cited, *cells[self.wording_at :]))
            self.sections.append((f"Part {section}", _PROSE * rng.randint(1, 6), body))
        side = 20 if style in ("esc", "acc") else 26
        self._widths = [100 - 2 * side if at == self.wording_at else side for at in range(3)]

    def word(self, look=Look()):
        size = '<w:sz w:val="17"/>'
        width = 9600 // look.columns - 200
        sides = ("top", "left", "bottom", "right", "insideH", "insideV")
        borders = "".join(f'<w:{side} w:val="single" w:sz="4"/>' for side in sides) * look.ruled

        def text(value, bold=False, align="left"):
            runs = word.runs(value).replace("<w:rPr>", f"<w:rPr>{'<w:b/>' * bold}{size}")
            return word.paragraph(runs, properties=f'<w:jc w:val="{align}"/>')

        def row(cells, bold=False):
            if isinstance(cells, str):
                span = '<w:tcPr><w:gridSpan w:val="3"/></w:tcPr>'
                return word.row(f"<w:tc>{span}{text(cells, True)}</w:tc>")
            middle = '<w:tcPr><w:vAlign w:val="center"/></w:tcPr>' * look.centred
            aligns = [
                "center" if look.centred and (bold or len(one) < 15) else "left" for one in cells
            ]
            texts = (text(one, bold, align) for one, align in zip(cells, aligns, strict=True))
            repeats = "<w:tblHeader/>" * (bold and look.repeats_header)
            return word.row(*(f"<w:tc>{middle}{one}</w:tc>" for one in texts), properties=repeats)

        grid = "".join(f'<w:gridCol w:w="{width * share // 100}"/>' for share in self._widths)
        start = (
            f'<w:tblPr><w:tblBorders>{borders}</w:tblBorders><w:tblLayout w:type="fixed"/>'
            f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>"
        )
        align, blocks = "both" if look.justified else "left", []
        for heading, prose, body in self.sections:
            table = word.table(start, row(self.header, True), *map(row, body))
            blocks += [text(heading, True), text(prose, align=align), table, text(LEGEND)]
        listed = (text(f"{at}. {one}", align=align) for at, one in enumerate(self.references, 1))
        page = (
            '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1100" w:right="1100" '
            'w:bottom="1100" w:left="1100"/>'
            f'<w:cols w:num="{look.columns}" w:space="400"/></w:sectPr>'
        )
        return word.docx(*blocks, text("References", True), *listed, page)

    def html(self, look=Look()):
        style = (
            f"body {{ columns: {look.columns}; font: 8.5pt serif;"
            f" text-align: {'justify' if look.justified else 'left'} }}"
            "table { border-collapse: collapse; width: 100%; font: inherit; text-align: left }"
            f"td, th {{ border: {int(look.ruled)}px solid; padding: 2px 4px;"
            f" vertical-align: {'middle' if look.centred else 'top'} }}"
            f"th, .short {{ text-align: {'center' if look.centred else 'left'} }}"
            f"thead {{ display: table-{'header' if look.repeats_header else 'row'}-group }}"
            '@page { size: A4; margin: 2cm; @top-left { content: "Invented guideline" }'
            " @bottom-right { content: counter(page) } }"
        )
        sections = "".join(
            f"<h3>{heading}</h3><p>{_markup(prose)}</p>{self._table(body, _markup)}<p>{LEGEND}</p>"
            for heading, prose, body in self.sections
        )
        listed = "".join(f"<li>{escape(one)}</li>" for one in self.references)
        return (
            f'<!DOCTYPE html><meta charset="utf-8"><style>{style}</style>{sections}'
            f"<h3>References</h3><ol>{listed}</ol>"
        )

    def jats(self):
        def linked(text):
            link = r'<xref ref-type="bibr" rid="r\g<0>">\g<0></xref>'
            return re.sub(
                "(?<=<sup>)[^<]*", lambda raised: re.sub("[0-9]+", link, raised[0]), _markup(text)
            )

        sections = "".join(
            f"<sec><title>{heading}</title><p>{linked(prose)}</p><table-wrap>"
            f"{self._table(body, linked)}<table-wrap-foot><p>{LEGEND}</p></table-wrap-foot>"
            "</table-wrap></sec>"
            for heading, prose, body in self.sections
        )
        listed = "".join(
            f'<ref id="r{at}"><mixed-citation>{escape(one)}</mixed-citation></ref>'
            for at, one in enumerate(self.references, 1)
        )
        return (
            f"<article><body>{sections}</body><back><ref-list>{listed}</ref-list></back></article>"
        )

    def _table(self, body, markup):
        def row(cells):
            if isinstance(cells, str):
                return f'<tr><td colspan="3"><b>{cells}</b></td></tr>'
            kinds = ["short" if len(one) < 15 else "long" for one in cells]
            texts = zip(kinds, map(markup, cells), strict=True)
            return (
                "<tr>" + "".join(f'<td class="{kind}">{one}</td>' for kind, one in texts) + "</tr>"
            )

        names = zip(self._widths, map(markup, self.header), strict=True)
        header = "".join(f'<th width="{share}%">{name}</th>' for share, name in names)
        rows = "".join(map(row, body))
        return f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"


def _markup(text):
    return re.sub(r"\^([^^]*)\^", r"<sup>\1</sup>", escape(text))


def summary(items):
    """All that must be the same in every format, which is all but the page."""
    return [
        (
            item.recommendation,
            item.claimed_grade,
            item.claimed_rating,
            {name: value for name, value in item.extra.items() if name != "Page"},
            [one.text for one in item.citations],
        )
        for item in items
    ]
