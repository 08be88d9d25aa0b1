"""The references inside the citation fields of EndNote, Zotero and Mendeley."""

import base64
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lxml import etree

from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.references.csl import csl_record
from evgrade.inputs.references.endnote import endnote_record

FieldRecord = dict[str, Any] | etree._Element  # an item of CSL-JSON, or a record of EndNote's XML

_BIBLIOGRAPHY = re.compile(
    r"\s*(?:ADDIN (?:EN\.REFLIST|ZOTERO_BIBL|Mendeley Bibliography)"
    r"|BIBLIOGRAPHY|MENDELEY_BIBLIOGRAPHY)"
)
_MENDELEY_TAG = "MENDELEY_CITATION_v3_"
_DAMAGE = (ValueError, SyntaxError, RecursionError, LookupError, TypeError, AttributeError)


def is_bibliography(instruction: str) -> bool:
    """Whether a field's instruction makes a reference list."""
    return bool(_BIBLIOGRAPHY.match(instruction))


def field_records(instruction: str, data: str = "") -> list[FieldRecord]:
    """Return the records that a field cites. `data` is EndNote's base64 for a long citation."""
    if len(instruction) + len(data) > limits.FIELD_CHARACTERS:
        return []
    with suppress(*_DAMAGE):
        if "EN.CITE" in instruction[:40]:
            return _endnote(instruction if "<EndNote>" in instruction else _decoded(data))
        if "CSL_CITATION" in instruction[:60]:
            return _csl(instruction)
        if instruction.startswith(_MENDELEY_TAG):
            return _csl(_decoded(instruction.removeprefix(_MENDELEY_TAG)))
    return []


def references_of(held: Sequence[FieldRecord]) -> tuple[WrittenReference, ...]:
    """Make references of a field's records, or none unless every record is whole."""
    try:
        references = tuple(
            (csl_record(0, one) if isinstance(one, dict) else endnote_record(0, one)).reference(0)
            for one in held
        )
    except _DAMAGE:
        return ()
    return references if all(one.title or one.pmid or one.doi for one in references) else ()


def _decoded(data: str) -> str:
    return base64.b64decode(data + "==").decode(errors="replace")


def _endnote(text: str) -> list[FieldRecord]:
    """Parse the records in an EndNote field."""
    xml = text[text.index("<EndNote>") : text.rindex("</EndNote>") + len("</EndNote>")]
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    return [next(cite.iterchildren("record"), {}) for cite in root.iterchildren("Cite")]


def _csl(text: str) -> list[FieldRecord]:
    """Parse the items in a Zotero or Mendeley field."""
    citation, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    return [item["itemData"] for item in citation["citationItems"]]
