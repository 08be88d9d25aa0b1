"""PDFs: invented ones from Chromium and LibreOffice, a real guideline, refusals and limits."""

import io
from pathlib import Path

import pytest
from pypdf import PdfReader, PdfWriter

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.evidence import read_evidence
from tests.inputs.manuscripts.invented import REFERENCES, rows_of
from tests.support.invented.guidelines import Guideline, Look, summary
from tests.support.invented.pdf import drawn
from tests.support.shared import DATA, needs_shared

EXAMPLES = Path(__file__).parents[3] / "examples"
LIST = "<h3>References</h3><ol>" + "".join(f"<li>{one}</li>" for one in REFERENCES) + "</ol>"
HEADER = "<tr><th>Recommendations</th><th>Class</th><th>Level</th></tr>"
ROW = "<table border>" + HEADER + "<tr><td>{}</td><td>I</td><td>A</td></tr></table>"


@pytest.fixture(scope="module")
def printed(browser):
    """Prints HTML as a PDF."""
    with browser.new_page() as page:

        def pdf(html):
            page.set_content(html)
            return page.pdf(prefer_css_page_size=True)

        yield pdf


def rewritten(pdf, change):
    writer = PdfWriter(clone_from=PdfReader(io.BytesIO(pdf)))
    change(writer)
    writer.write(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    ("style", "look"),
    [
        ("esc", Look(centred=True, justified=True)),
        ("acc", Look(repeats_header=False)),
        ("grade", Look(ruled=False, centred=True)),
        ("oxford", Look(columns=1, repeats_header=False)),
        ("sort", Look(ruled=False, repeats_header=False)),
    ],
)
def test_chromiums_pdf_gives_the_items_of_the_word_file(read, printed, style, look):
    guideline = Guideline(style, rows=17)
    items = read(printed(guideline.html(look)))
    assert summary(items) == summary(read(guideline.word(look)))
    pages = [int(item.extra["Page"]) for item in items]
    assert pages == sorted(pages) and pages[0] == 1 < pages[-1]


def test_libreoffices_pdf_gives_the_items_of_its_word_source():
    pdf, word = (list(read_evidence(EXAMPLES / f"guideline.{kind}")) for kind in ("pdf", "docx"))
    assert summary(pdf) == summary(word)
    assert [item.claimed_rating for item in pdf] == list("ABCAABABC")


def test_a_landscape_table_is_read_upright(read, printed):
    rows = ROW.format("Offer it.<sup>2–4</sup>")
    turned = '<div style="transform: rotate(-90deg); width: 700px; height: 700px">'
    assert rows_of(read(printed(f"{turned}{rows}{LIST}</div>"))) == [("Offer it.", None, [2, 3, 4])]


def test_a_class_that_spans_rows_is_each_rows(read, printed):
    rows = '<tr><td>Offer it.<td rowspan="2">IIb<td>B<tr><td>Wait.<td>C<tr><td>Rest.<td><td>A'
    items = read(printed(f"<table border cellspacing=0>{HEADER}{rows}</table>{LIST}"))
    assert [item.extra.get("Class") for item in items] == ["IIb", "IIb", None]


def test_broken_words_are_mended_and_compounds_keep_their_hyphen(read, printed):
    wording = (
        "Offer anti-<br>biotics after a placebo-<br>controlled trial in low-<br>or high-risk men."
    )
    rows = ROW.format(f"{wording}<sup>1</sup>")
    (item,) = read(printed(rows + LIST))
    assert item.recommendation == (
        "Offer antibiotics after a placebo-controlled trial in low- or high-risk men."
    )


def test_graded_sentences_are_read_from_a_pdf(read, printed):
    prose = (
        "<h2>Evidence-based answer</h2><p>Velmarin eases the pain of a gout attack within a day "
        "(SOR: <b>B</b>, based on two small trials).<sup>1,2</sup> Ice does not (SOR: C).</p>"
    )
    assert rows_of(read(printed(f'<body style="columns: 2">{prose}{LIST}'))) == [
        ("Velmarin eases the pain of a gout attack within a day.", "B", [1, 2]),
        ("Ice does not.", "C", []),
    ]


def test_two_columns_that_are_drawn_line_by_line_are_not_spliced(written):
    def lines(number):
        return (
            f"{number}. Abend AB, Quill C. Velmarin for gout in older adults:",
            f"invented trial number {number}. Invented J. 2020;{number}:1-9.",
        )

    left, right = ([one for n in range(at, at + 5) for one in lines(n)] for at in (1, 6))
    rows = enumerate(zip(left, right, strict=True), 2)
    texts = [
        (x, 12 * at, text) for at, pair in rows for x, text in zip((40, 310), pair, strict=True)
    ]
    found = written(drawn((40, 12, "References"), *texts))
    assert [f"{one.number}. {one.text}" for one in found] == [
        " ".join(lines(number)) for number in range(1, 11)
    ]


def test_a_submissions_line_numbers_are_left_out(read):
    lines = ["Velmarin eases the pain of a gout attack", "within a day (SOR: B) [2].", "References"]
    lines += [f"{at}. {text}" for at, text in enumerate(REFERENCES, 1)]
    texts = [
        one for at, text in enumerate(lines, 1) for one in ((20, 12 * at, at), (60, 12 * at, text))
    ]
    assert rows_of(read(drawn(*texts))) == [
        ("Velmarin eases the pain of a gout attack within a day.", "B", [2])
    ]


def test_a_doubtful_reading_names_its_page(read, printed, notes):
    wording = "Offer it. CKD = chronic kidney disease; HF = heart failure.<sup>40</sup>"
    rows = ROW.format(wording)
    listed = LIST.replace("<li>Dunmow", '<li value="9">Dunmow')
    read(printed(f'{rows}<div style="break-before: page">{listed}</div>'))
    said = "\n".join(notes)
    assert "on page 2, reference 9 follows 3" in said
    assert "row 1: on page 1, the wording holds 'CKD = chronic" in said
    assert "on page 1, a row cites reference 40, but the list ends at 11 on page 2" in said


def test_a_scan_is_refused_as_one(read, printed):
    picture = (
        '<canvas id="c"></canvas><script>c.getContext("2d").fillText("Offer it.", 9, 9)</script>'
    )
    with pytest.raises(InputError, match=r"has no text.*scan"):
        read(printed(picture))


def test_a_locked_file_is_refused_unless_it_opens_without_a_password(read):
    pdf = (EXAMPLES / "guideline.pdf").read_bytes()
    with pytest.raises(InputError, match="locked with a password"):
        read(rewritten(pdf, lambda writer: writer.encrypt("invented")))
    assert len(read(rewritten(pdf, lambda writer: writer.encrypt("", "invented")))) == 9


@pytest.mark.parametrize(
    "limit", ["PDF_BYTES", "PDF_PAGES", "PDF_CHARACTERS", "PDF_FRAGMENTS", "PDF_SECONDS"]
)
def test_each_limit_holds(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match="over the limit"):
        list(read_evidence(EXAMPLES / "guideline.pdf"))


@pytest.mark.slow
@needs_shared
def test_a_real_guideline_gives_its_rows_with_their_dashes_and_symbols():
    items = list(read_evidence(DATA / "documents/esc_2019_pulmonary_embolism.pdf"))
    assert len(items) == 75
    assert all(item.claimed_rating in ("A", "B", "C") and not item.claimed_grade for item in items)
    assert items[4].extra == {
        "Class": "I",
        "Level": "A",
        "Reference numbers": "89, 91, 92, 103, 134, 170–172",
        "Page": "16",
    }
    assert "× 10 µg/L" in items[6].recommendation
