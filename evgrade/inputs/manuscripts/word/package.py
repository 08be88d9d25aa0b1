"""Opening a Word file, within its limits."""

import io
import re
import zipfile
import zlib
from typing import IO, Any

from evgrade.domain.errors import InputError
from evgrade.inputs import limits

_MAIN_PART = re.compile(r"word/document[0-9]*\.xml")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)


def is_word(data: IO[bytes]) -> bool:
    """Whether a zip file is a Word file, even a cut-off one."""
    try:
        with zipfile.ZipFile(data) as archive:
            return any(map(_MAIN_PART.fullmatch, archive.namelist()))
    except _DAMAGE:  # cut off, and so without its list of parts
        data.seek(0)
        return b"word/" in data.read(limits.MEGABYTE // 16)


def open_word(data: IO[bytes], name: str) -> Any:
    """Open a Word file with python-docx, which expands no entity and follows no link."""
    import docx  # slow to import
    from docx.opc.exceptions import OpcError

    try:
        return docx.Document(_checked_copy(data, name))
    except (*_DAMAGE, OpcError, SyntaxError, KeyError, ValueError, AttributeError) as error:
        raise InputError(
            f"{name} is not a readable Word file: it is damaged, or of another kind. "
            "Open it in Word, and save it as 'Word Document (.docx)'."
        ) from error


def _checked_copy(data: IO[bytes], name: str) -> io.BytesIO:
    """Copy a Word file within its limits, without its pictures and attachments."""
    too_large = InputError(
        f"{name} is over the limit for a Word file ({limits.WORD_BYTES // limits.MEGABYTE} MB of "
        f"XML, {limits.WORD_NODES:,} elements and attributes, {limits.WORD_PARTS:,} parts). "
        "Copy its tables of recommendations and its references into a new file."
    )
    copy, nodes = io.BytesIO(), 0
    with zipfile.ZipFile(data) as archive, zipfile.ZipFile(copy, "w") as vetted:
        parts = {part.filename: part for part in archive.infolist()}
        sizes = {
            path: part.file_size for path, part in parts.items() if path.endswith((".xml", ".rels"))
        }
        if len(parts) > limits.WORD_PARTS or sum(sizes.values()) > limits.WORD_BYTES:
            raise too_large
        for path, part in parts.items():
            with archive.open(part) as stream:
                xml = stream.read(sizes.get(path, 0))  # even if it holds more than it declares
            nodes += xml.count(b"<") - xml.count(b"</") + xml.count(b"=")
            if nodes > limits.WORD_NODES:
                raise too_large
            if b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise InputError(
                    f"{name} defines XML entities, which Word never does. Save it again."
                )
            vetted.writestr(path, xml)
    copy.seek(0)
    return copy
