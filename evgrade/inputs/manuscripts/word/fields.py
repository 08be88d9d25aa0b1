"""The references inside the citation fields of EndNote, Zotero and Mendeley."""

import base64
import json
import re

from lxml import etree

from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.references.csl import csl_record
from evgrade.inputs.references.endnote import endnote_record
from evgrade.inputs.references.exported import ExportedRecord

_BIBLIOGRAPHY = re.compile(
    r"\s*(?:ADDIN (?:EN\.REFLIST|ZOTERO_BIBL|Mendeley Bibliography)"
    r"|BIBLIOGRAPHY|MENDELEY_BIBLIOGRAPHY)"
)
_MENDELEY_TAG = "MENDELEY_CITATION_v3_"


def is_bibliography(instruction: str) -> bool:
    return bool(_BIBLIOGRAPHY.match(instruction))


def field_references(instruction: str, data: str = "") -> tuple[WrittenReference, ...]:
    """None at all unless the field holds every one that it cites; what it shows is read instead.

    `data` is base64, in which EndNote keeps a long citation.
    """
    if len(instruction) + len(data) > limits.FIELD_CHARACTERS:
        return ()
    try:
        if "EN.CITE" in instruction[:40]:
            text = instruction if "<EndNote>" in instruction else _decoded(data)
            records = _endnote(text)
        elif "CSL_CITATION" in instruction[:60]:
            records = _csl(instruction)
        elif instruction.startswith(_MENDELEY_TAG):
            records = _csl(_decoded(instruction.removeprefix(_MENDELEY_TAG)))
        else:
            return ()
    except (ValueError, SyntaxError, RecursionError, LookupError, TypeError, AttributeError):
        return ()
    references = tuple(record.reference(0) for record in records)
    return references if all(one.title or one.pmid or one.doi for one in references) else ()


def _decoded(data: str) -> str:
    return base64.b64decode(data + "==").decode(errors="replace")


def _endnote(text: str) -> list[ExportedRecord]:
    xml = text[text.index("<EndNote>") : text.rindex("</EndNote>") + len("</EndNote>")]
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    records = [cite.find("record") for cite in root.iterfind("Cite")]
    return [ExportedRecord(0) if one is None else endnote_record(0, one) for one in records]


def _csl(text: str) -> list[ExportedRecord]:
    citation, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    return [csl_record(0, item["itemData"]) for item in citation["citationItems"]]
