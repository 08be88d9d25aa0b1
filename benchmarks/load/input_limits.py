"""Try the limits of files and requests: `python -m benchmarks.load.input_limits [WORD...]`.

Each file is read in a process of its own, with 1 GB of memory and 20 s of processor time. Those
past a limit must be refused. Those just within one, in its costliest shape, must come to an end.
"""

import base64
import gzip
import io
import resource
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness.timing import measure
from evgrade.inputs import limits
from tests.support.invented.pdf import pdf, text_at
from tests.support.invented.word import (
    HEADER,
    cell,
    docx,
    field,
    paragraph,
    reference_list,
    row,
    table,
)

Maker = Callable[[], str | bytes]

TABLE = table(HEADER, ("Offer velmarin.^1^", "A", ""))
TEXT_TABLE = "Clinical recommendation\tEvidence rating\nOffer velmarin.[1]\tA\n\n"
STACKED = "Recommendations\nClass\nLevel\n"
ENTITIES = '<!DOCTYPE x [<!ENTITY e0 "x">{}]>'.format(
    "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
)


def _reference(number: int) -> str:
    return f"Quill AB, Ng K. Velmarin trial {number}. Invent Med. 2019;{number}(3):101-9."


def _word(*blocks: str, references: int = 1, **options: str) -> bytes:
    return docx(*blocks, reference_list(map(_reference, range(1, references + 1))), **options)


def _typed(count: int) -> str:
    return "References\n" + "".join(f"{n}. {_reference(n)}\n" for n in range(1, count + 1))


def _rows(count: int, text: str) -> str:
    return table(HEADER, *((f"Offer drug {n}. {text}", "A", "") for n in range(count)))


def _fields(count: int, citations: int) -> str:
    cite = "<Cite><record><titles><title>Gout</title></titles></record></Cite>"
    data = base64.b64encode(f"<EndNote>{cite * citations}</EndNote>".encode()).decode()
    return paragraph(*[field(" ADDIN EN.CITE ", "1", data)] * count)


def _with_parts(parts: Iterable[tuple[str, int]]) -> bytes:
    """A small manuscript with more parts, each of so many megabytes."""
    stream = io.BytesIO(_word(TABLE))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, megabytes in parts:
            with archive.open(name, "w") as part:
                for _ in range(megabytes):
                    part.write(b" " * limits.MEGABYTE)
    return stream.getvalue()


def _bibtex(count: int) -> str:
    entry = '@article{{k{0}, author={{M{{\\"u}}ller, A}}, title={{Trial {0}}}, pmid={{{0}}}}}\n'
    return "".join(map(entry.format, range(900_000_001, 900_000_001 + count)))


def _csl(count: int) -> str:
    entry = '{{"type":"article-journal","title":"Trial {0}","PMID":"{0}"}}'
    return f"[{','.join(map(entry.format, range(900_000_001, 900_000_001 + count)))}]"


def _endnote(records: str) -> str:
    return f"<?xml version='1.0'?><xml><records>{records}</records></xml>"


def _endless(start: str, repeated: str) -> bytes:
    """10 GB, gzipped."""
    block = gzip.compress((repeated * (2**22 // len(repeated))).encode())
    return gzip.compress(start.encode()) + block * 2500


def _lines(texts: Iterable[str], pages: int) -> bytes:
    """A PDF with these lines on each page."""
    return pdf("".join(text_at(20, at * 10, one) for at, one in enumerate(texts)).encode(), pages)


def _pdf_bomb(block: bytes, count: int) -> bytes:
    packer = zlib.compressobj(1)
    parts = [packer.compress(block) for _ in range(count)]
    return pdf(b"".join([*parts, packer.flush()]), packed=True)


def _jats(body: str, references: int = 1) -> str:
    refs = (f'<ref id="r{n}"><citation>{_reference(n)}</citation></ref>' for n in range(references))
    return f"<article><body>{body}</body><ref-list>{''.join(refs)}</ref-list></article>"


PAST: dict[str, Maker] = {
    "Word: 500 MB of XML": lambda: _with_parts([("word/more.xml", 500)]),
    "Word: 50,000 parts": lambda: _with_parts((f"word/{n}.xml", 0) for n in range(50_000)),
    "Word: 4 million elements": lambda: _word("<w:p/>" * 4_000_000),
    "Word: 200,000 paragraphs": lambda: _word("<w:p/>" * 200_000),
    "Word: 600,000 merged cells": lambda: _word(
        table(*[row(cell("", '<w:gridSpan w:val="999999"/>'))] * 10_000)
    ),
    "Word: nested entities": lambda: _word(
        paragraph("<w:r><w:t>&e11;</w:t></w:r>"), prologue=ENTITIES
    ),
    "Word: tables nested 5,000 deep": lambda: _word(
        "<w:tbl><w:tr><w:tc>" * 5_000 + "</w:tc></w:tr></w:tbl>" * 5_000
    ),
    "Word: 3,000 recommendations": lambda: _word(_rows(3_000, "^1^")),
    "Word: 90,000 recommendations, as paragraphs": lambda: _word(
        table(HEADER, *[("Offer it.\n" * 90, "A\n" * 90, "")] * 1_000)
    ),
    "Word: a cell of 1 MB": lambda: _word(_rows(1, "[1" * 500_000)),
    "Word: 20 MB of recommendations": lambda: _word(_rows(2_000, "word.1,(2 " * 990)),
    "Word: fields with 600,000 citations": lambda: _word(TABLE, _fields(30, 20_000)),
    "Word: 500,000 citations": lambda: _word(_rows(2_000, "^1-250^"), references=250),
    "Word: 30,000 references": lambda: _word(TABLE, references=30_000),
    "PDF: 250 MB": lambda: pdf(b" " * 250 * limits.MEGABYTE),
    "PDF: 5,000 pages": lambda: _lines(["Some words."], 5_000),
    "PDF: 3 GB, packed": lambda: _pdf_bomb(b" " * limits.MEGABYTE, 3_000),
    "PDF: 5 million pieces of text on a page": lambda: _pdf_bomb(
        text_at(20, 20, "Some words.").encode() * 1_000, 5_000
    ),
    "PDF: 9 million characters on a page": lambda: _lines(["Some words. " * 2_500] * 300, 1),
    "PDF: 400,000 lines": lambda: _lines(["x"] * 2_000, 200),
    "JATS: 50 MB": lambda: _jats("<p>Some words.</p>" * 3_000_000),
    "JATS: 2 million elements": lambda: _jats("<p/>" * 2_000_000),
    "JATS: nested 5,000 deep": lambda: _jats("<sec>" * 5_000 + "</sec>" * 5_000),
    "JATS: nested entities": lambda: ENTITIES.replace("x", "article", 1) + _jats("<p>&e11;</p>"),
    "JATS: a million spanned cells": lambda: _jats(
        '<table><tr><td rowspan="9999" colspan="99"/></tr>' + "<tr/>" * 9_999 + "</table>"
    ),
    "JATS: 30,000 references": lambda: _jats("", 30_000),
    "Text: 50,000 graded sentences": lambda: "Ice helps (SOR: B). " * 50_000,
    "Text: 30,000 rows from a PDF": lambda: STACKED + "Ice is recommended.\nI\nA\n" * 30_000,
    "Text: 99,000 lines of names": lambda: "Class Level of evidence\n" * 99_000 + _typed(1),
    "Text: 500,000 references": lambda: _typed(500_000),
    "Text: 30,000 references": lambda: _typed(30_000),
    "BibTeX: 50 MB": lambda: _bibtex(600_000),
    "BibTeX: 200,000 broken entries": lambda: "@article{k, t={\n" * 200_000,
    "BibTeX: 2 million braces": lambda: "@article{k, title=" + "{" * 2_000_000,
    "BibTeX: a gzip bomb": lambda: _endless("@article{k,\n", "title={x},\n"),
    "CSL-JSON: 50 MB": lambda: _csl(700_000),
    "CSL-JSON: 300,000 entries": lambda: _csl(300_000),
    "CSL-JSON: nested 100,000 deep": lambda: '[{"container-title":' + "[" * 100_000,
    "EndNote XML: nested entities": lambda: ENTITIES + "<xml><records><record>&e11;</record>",
    "EndNote XML: a record of 50 MB": lambda: _endnote(f"<record>{'<a/>' * 12_500_000}</record>"),
    "Web of Science: a line of 50 MB": lambda: "FN x\nVR 1.0\nPT J\nTI " + "x" * 50_000_000,
    "RIS: a gzip bomb": lambda: _endless("TY  - JOUR\n", "AU  - Quill\n"),
}
WITHIN: dict[str, Maker] = {
    "Word: a picture of 500 MB": lambda: _with_parts([("word/media/a.png", 500)]),
    "Word: 2.9 million empty runs": lambda: _word(TABLE, f"<w:p>{'<w:r/>' * 2_900_000}</w:p>"),
    "Word: 900,000 runs of text": lambda: _word(
        TABLE, f"<w:p>{'<w:r><w:t>Some words of a text.</w:t></w:r>' * 900}</w:p>" * 1_000
    ),
    "Word: 99,000 paragraphs": lambda: _word(TABLE, paragraph("1. Not a reference.") * 99_000),
    "Word: 99,000 paragraphs with tabs": lambda: _word(
        TABLE, paragraph("Dose\tDrug\t" * 9) * 99_000
    ),
    "Word: 490,000 cells": lambda: _word(TABLE, table(*[row(*["<w:tc></w:tc>"] * 49)] * 10_000)),
    "Word: 20,000 references": lambda: _word(_rows(2_000, "^1-25^"), references=20_000),
    "Word: 200 cells of 10,000 characters": lambda: _word(_rows(200, "word.1,(2 " * 990)),
    "Word: fields with 49,000 citations": lambda: _word(TABLE, _fields(49, 1_000)),
    "PDF: 1,000 pages": lambda: _lines([f"Line {n} of some words." for n in range(10)], 1_000),
    "PDF: 20,000 headers": lambda: _lines(["Recommendations            Class"] * 100, 200),
    "PDF: a million rules on a page": lambda: _pdf_bomb(b"9 9 99 1 re f\n" * 1_000, 1_000),
    "JATS: 20,000 references": lambda: _jats("<p>Ice helps (SOR: B).</p>", 20_000),
    "JATS: 99,000 paragraphs": lambda: _jats("<p>A level (of <i>some</i> kind).</p>" * 99_000),
    "Text: 2,000 graded sentences": lambda: "".join(
        f"{'Ice helps and ' * 30}{n} (SOR: B).\n\n" for n in range(2_000)
    ),
    "Text: 3 MB of open brackets": lambda: "Ice helps (SOR: B). " + "(level [" * 400_000,
    "Text: 2,000 tables from a PDF": lambda: "".join(
        f"{STACKED}{'Ice is recommended and ' * 20}{n}.\nI\nA\n" for n in range(2_000)
    ),
    "Text: 3,900 lines of names": lambda: "Level of the class\n" * 3_900 + _typed(1),
    "Text: 30,000 pages": lambda: TEXT_TABLE + "Some words.\f" * 30_000 + _typed(1),
    "Text: 20,000 references": lambda: TEXT_TABLE + _typed(20_000),
    "Text: 99,000 headers": lambda: (
        "Clinical recommendation Evidence rating\n" * 99_000 + _typed(1)
    ),
    "Text: 10,000 lists": lambda: (
        TEXT_TABLE + "References\n" + _typed(2).removeprefix("References\n") * 10_000
    ),
    "Text: 10,000 lists without a heading": lambda: _typed(2).removeprefix("References\n") * 10_000,
    "Text: 49,000 headings": lambda: "References\n1. x\n" * 49_000 + _typed(1),
    "Text: a reference of 3 MB": lambda: _typed(3) + "4. " + "Quill AB, 10.5555/" * 170_000,
    "BibTeX: 50,000 entries": lambda: _bibtex(50_000),
    "BibTeX: a million open braces": lambda: "@article{k, title=" + "{" * 1_000_000,
    "BibTeX: 50,000 broken entries": lambda: "@article{k, t={\n" * 50_000,
    "CSL-JSON: 50,000 entries": lambda: _csl(50_000),
    "EndNote XML: 10 records of 2 MB": lambda: _endnote(
        f"<record><notes>PMID: 900000001</notes>{'<a/>' * 450_000}</record>" * 10
    ),
    "Web of Science: a record of 2 million lines": lambda: (
        "FN x\nVR 1.0\nPT J\nPM 900000001\nAU x\n" + "   Quill, A\n" * 2_000_000 + "ER\n"
    ),
    "Summary text: a reference of 500,000 lines": lambda: (
        "1: Quill A. Trial. PMID: 900000001.\n\n2: Quill\n"
        + "more words\n" * 500_000
        + "PMID: 900000002.\n"
    ),
}


def trials(words: Sequence[str] = ()) -> Iterator[str]:
    yield "| Input | Limit | Outcome | Processor time | Memory |\n|---|---|---|---|---|"
    module = (sys.executable, "-m", __spec__.name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        for side, makers in (("past", PAST), ("within", WITHIN)):
            for name in [name for name in makers if all(word in name for word in words)]:
                measure(*module, "--make", side, name, path)  # apart, so that this stays small
                tried = measure(*module, "--read", path, capped=True)
                outcome, _, seconds = tried.out.strip().rpartition("\t")
                if tried.code or (side == "past" and not outcome.startswith("refused")):
                    outcome = f"FAILED ({tried.code}) {outcome} {tried.err.strip()[-200:]}"
                yield f"| {name} | {side} | {outcome} | {seconds} s | {tried.megabytes:.0f} MB |"
    from benchmarks.load import request_limits

    yield from request_limits.trials(words)


def _make(side: str, name: str, path: Path) -> None:
    content = (PAST if side == "past" else WITHIN)[name]()
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def _read(path: Path) -> None:
    from evgrade.domain.errors import InputError
    from evgrade.inputs.evidence import open_evidence

    try:
        with open_evidence(path) as evidence:
            items = evidence.items(each=not evidence.format.is_manuscript)
            outcome = f"{sum(1 for _ in items):,} items"
    except InputError as error:
        outcome = f"refused: {str(error).removeprefix(str(path)).strip(' ,:').splitlines()[0][:70]}"
    child = resource.getrusage(resource.RUSAGE_CHILDREN)  # which reads a PDF
    print(f"{outcome}\t{time.process_time() + child.ru_utime + child.ru_stime:.1f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--make", side, name, path]:
            _make(side, name, Path(path))
        case ["--read", path]:
            _read(Path(path))
        case words:
            for line in trials(words):
                print(line, flush=True)
