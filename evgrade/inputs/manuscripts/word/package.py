"""Opening a Word file's zip archive, within its limits."""

import posixpath
import re
import zipfile
import zlib
from typing import IO, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from evgrade.domain.errors import InputError
from evgrade.inputs import limits

_MAIN_PART = re.compile(r"word/document[0-9]*\.xml")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)
_KINDS = ("styles", "numbering", "endnotes", "footnotes")
# A "Strict Open XML" file differs, in all that is read here, only by its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class Package(NamedTuple):
    """The XML of a Word file's text, its other parts by kind, and its hyperlinks by id."""

    document: Element
    parts: dict[str, Element]
    links: dict[str, str]


def is_word(data: IO[bytes]) -> bool:
    """Whether a zip file is a Word file, even a cut-off one."""
    try:
        with zipfile.ZipFile(data) as archive:
            return any(map(_MAIN_PART.fullmatch, archive.namelist()))
    except _DAMAGE:  # cut off, and so without its list of parts
        data.seek(0)
        return b"word/" in data.read(limits.MEGABYTE // 16)


def open_word(data: IO[bytes], name: str) -> Package:
    """Parse the parts that hold text. No entity is expanded, and no link is followed."""
    # Not python-docx, which refuses a strict file, and one that links to a picture it has lost.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        files = _xml_files(data, name)

        def parse(path: str) -> Element:
            return etree.fromstring(_STRICT.sub(_TRANSITIONAL, files[path]), parser)

        main = min(filter(_MAIN_PART.fullmatch, files))
        package = Package(parse(main), {}, {})
        relations = f"word/_rels/{posixpath.basename(main)}.rels"
        for link in parse(relations).iterchildren("*") if relations in files else ():
            kind, target = link.get("Type", "").rpartition("/")[2], link.get("Target", "")
            path = posixpath.normpath(posixpath.join("word", target)).lstrip("/")
            if link.get("TargetMode") == "External":
                package.links[link.get("Id", "")] = target
            elif kind in _KINDS and path in files and kind not in package.parts:
                package.parts[kind] = parse(path)
    except (*_DAMAGE, etree.XMLSyntaxError, ValueError) as error:
        raise InputError(
            f"{name} is not a readable Word file: it is damaged, or of another kind. "
            "Open it in Word, and save it as 'Word Document (.docx)'."
        ) from error
    return package


def _xml_files(data: IO[bytes], name: str) -> dict[str, bytes]:
    """Unpack a Word file's XML within its limits, and not its pictures or attachments."""
    too_large = InputError(
        f"{name} is over the limit for a Word file ({limits.WORD_BYTES // limits.MEGABYTE} MB of "
        f"XML, {limits.WORD_NODES:,} elements and attributes, {limits.WORD_PARTS:,} parts). "
        "Copy its tables of recommendations and its references into a new file."
    )
    files, nodes = {}, 0
    with zipfile.ZipFile(data) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        size = sum(part.file_size for part in parts)
        if len(archive.infolist()) > limits.WORD_PARTS or size > limits.WORD_BYTES:
            raise too_large
        for part in parts:
            with archive.open(part) as stream:
                xml = stream.read(part.file_size)  # even if it holds more than it declares
            nodes += xml.count(b"<") - xml.count(b"</") + xml.count(b"=")
            if nodes > limits.WORD_NODES:
                raise too_large
            if b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise InputError(
                    f"{name} defines XML entities, which Word never does. Save it again."
                )
            files[part.filename] = xml
    return files
