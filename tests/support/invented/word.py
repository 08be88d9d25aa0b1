"""Word files, written as XML so that a test can say exactly what is in them."""

import io
import json
import re
import zipfile
from xml.sax.saxutils import escape

_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_KIND = "application/vnd.openxmlformats-officedocument.wordprocessingml"
HEADER = ("Clinical recommendation", "Evidence rating", "Comments")


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def runs(text):
    """`^1,2^` is a superscript, and XML stays as it is."""
    if text.startswith("<w:"):
        return text
    raised = '<w:vertAlign w:val="superscript"/>'
    parts = enumerate(re.split(r"\^([^^]*)\^", text))
    return "".join(run(part, raised * (at % 2)) for at, part in parts if part)


def paragraph(*texts, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(map(runs, texts))}</w:p>"


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"


def row(*texts, properties=""):
    cells = (text if text.startswith("<w:tc>") else cell(text) for text in texts)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(one if isinstance(one, str) else row(*one) for one in rows)}</w:tbl>"


def reference_list(references):
    numbered = (paragraph(f"{number}. {text}") for number, text in enumerate(references, 1))
    return paragraph("References") + "".join(numbered)


def field(instruction, shown, data=""):
    held = f"<w:fldData>{data}</w:fldData>" if data else ""
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{held}</w:fldChar></w:r>'
        f"<w:r><w:instrText>{escape(instruction)}</w:instrText></w:r>"
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{runs(shown)}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def zotero(shown, *items):
    citation = {"citationItems": [{"itemData": item} for item in items]}
    return field(f" ADDIN ZOTERO_ITEM CSL_CITATION {json.dumps(citation)} ", shown)


def docx(*blocks, links=(), prologue="", **parts):
    """`parts` are the contents of styles, numbering, endnotes or footnotes."""
    spaces = f'xmlns:w="{_W}" xmlns:r="{_RELATIONS}" xmlns:m="{_MATH}"'
    kinds = {"document": "document.main"} | {name: name for name in parts}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{_KIND}.{kind}+xml"/>'
        for name, kind in kinds.items()
    )

    types += (
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )

    def relations(*targets):
        listed = "".join(
            f'<Relationship Id="r{at}" Type="{_RELATIONS}/{kind}" Target="{escape(target)}"'
            + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
            for at, (kind, target) in enumerate(targets)
        )
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'

    files = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>',
        "_rels/.rels": relations(("officeDocument", "word/document.xml")),
        "word/_rels/document.xml.rels": relations(
            *(("hyperlink", link) for link in links), *((name, f"{name}.xml") for name in parts)
        ),
        "word/document.xml": f"{prologue}<w:document {spaces}><w:body>{''.join(blocks)}"
        "</w:body></w:document>",
    } | {f"word/{name}.xml": f"<w:{name} {spaces}>{xml}</w:{name}>" for name, xml in parts.items()}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in files.items():
            archive.writestr(name, xml)
    return stream.getvalue()
