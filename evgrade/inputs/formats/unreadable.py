"""Files that users bring and evgrade cannot read, each with what to do instead."""

import re

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.inputs.formats.base import Content

_BINARY = {
    b"\xd0\xcf\x11\xe0": "an old (.doc, .xls) or password-protected Office file. "
    "Open it, and save it without a password as .docx, or as .xlsx or CSV",
    b"%PDF": "a PDF. Open it in Word and save it as .docx, "
    "or copy its table and its references into a text file",
    b"{\\rtf": "rich text. Open it in Word, and save it as .docx",
}
_NAMED_WITHIN = {
    (b"PK", "mimetypeapplication/vnd.oasis.opendocument"): "an OpenDocument file (.odt, .ods). "
    "Open it, and save it as .docx, or as .xlsx or CSV",
    (
        b"<?xml",
        'progid="Word.Document"',
    ): "Word's XML format. Open it in Word, and save it as .docx",
}
_NAMED_BY = 200  # characters


def refuse_other_binaries(content: Content) -> None:
    for signature, what in _BINARY.items():
        if content.starts_with(signature):
            raise InputError(f"{content.problems.name} is {what}.")
    for (signature, name), what in _NAMED_WITHIN.items():
        if content.starts_with(signature) and name in content.sniffed[:_NAMED_BY]:
            raise InputError(f"{content.problems.name} is {what}.")


def refuse_other_texts(content: Content) -> None:
    if re.match(r"<(?:\?xml|!DOCTYPE|html|Pubmed|Medline)", content.opening, re.IGNORECASE):
        raise InputError(
            f"{content.problems.name} is XML or HTML, not an evidence file.",
            remedy=Remedy.IMPORT_RECORDS,
        )
