"""Files that users bring and evgrade cannot read, each with what to do instead."""

import re

from evgrade.domain.errors import InputError
from evgrade.inputs.formats.base import Content

_BINARY = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV",
    b"%PDF": "a PDF. List its references' PMIDs or DOIs in a text file or a table",
    b"{\\rtf": "rich text. Save it as plain text",
}
_TEXTS = {
    r"<(?:\?xml|!DOCTYPE|html|Pubmed|Medline)": "XML or HTML, not an evidence file. "
    "PubMed records go to `evgrade import` or --records",
    r"@\w+\s*\{": "BibTeX. Export the references as RIS instead",
}


def refuse_other_binaries(content: Content) -> None:
    for signature, what in _BINARY.items():
        if content.starts_with(signature):
            raise InputError(f"{content.problems.name} is {what}.")


def refuse_other_texts(content: Content) -> None:
    for pattern, what in _TEXTS.items():
        if re.match(pattern, content.opening, re.IGNORECASE):
            raise InputError(f"{content.problems.name} is {what}.")
