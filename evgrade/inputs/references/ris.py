"""Reference managers' exports: RIS and PubMed's MEDLINE text (.nbib), both `TAG - value` lines."""

import re
from collections.abc import Iterable, Iterator

from evgrade.inputs.citations import outside_source, try_citations
from evgrade.inputs.columns import evidence_header_score
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.problems import Problems

Fields = dict[str, list[str]]

_RECORD_START = re.compile(r"\s{0,3}(?:TY {1,2}- |PMID- )")
_FIELD = re.compile(r" {0,3}([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)(.*)")
_PUBMED_DATABASE = re.compile(r"pubmed|medline|\bnlm\b", re.IGNORECASE)
_NOTED_PMID = re.compile(r"(?:<p>)?(?:PMID|PubMed ID):? ?([0-9]+)(?:</p>)?", re.IGNORECASE)
_LINK_TAGS = ("UR", "L1", "L2", "L3", "LK")
_NOTE_TAGS = ("AN", "N1", "M2", "U1", "U2", "C2", "ID")
_WANTED = {"PMID", "PM", "C5", "DB", "DP", "DO", "DI", "M3", "LID", "AID", "TI", "T1"}
_WANTED.update(_LINK_TAGS, _NOTE_TAGS)


def _recognises(content: Content) -> bool:
    """A table's cell may hold a pasted record, so a file that starts with a header is not one."""
    head = content.head
    return any(map(_RECORD_START.match, head)) and not evidence_header_score(
        re.split("[,;\t]", head[0])
    )


def _entries(content: Content, _: Purpose) -> Iterator[Entry]:
    for line, fields in _records(content.lines(), content.problems):
        title = _values(fields, "TI", "T1") or ["Reference"]
        cited = _pmid(fields) or _doi(fields) or outside_source(f"{title[0][:250]} (line {line})")
        yield Entry(line, None, cited)


def _records(lines: Iterable[str], problems: Problems) -> Iterator[tuple[int, Fields]]:
    """A RIS record runs from TY to ER, a MEDLINE record from PMID to an empty line."""
    # Not rispy: it gives no line numbers, and silently drops a reference that lacks its TY or ER
    # line (as in a cut-off export) or has one space before each dash.
    start, is_ris, tag = 0, False, ""
    fields: Fields = {}
    for line, text in enumerate(lines, 1):
        if field := _FIELD.match(text):
            tag, text = field.groups()
            if start and (tag == "TY" or (tag == "PMID" and tag in fields)):
                yield start, fields
                start = 0
            if not start and tag != "ER":
                start, is_ris, fields = line, is_ris or tag == "TY", {}
        text = text.strip()
        if start and (tag == "ER" if is_ris else not text and not field):
            yield start, fields
            start = 0
        elif start and text and tag in _WANTED:
            fields.setdefault(tag, []).append(text)
    if start:
        if is_ris:
            raise problems.fatal(
                start, "the last reference has no 'ER  -' line: the file is cut off. Export again."
            )
        yield start, fields


def _values(fields: Fields, *tags: str) -> list[str]:
    return [value for tag in tags for value in fields.get(tag, ())]


def _pmid(fields: Fields) -> str | None:
    """Accession numbers look like PMIDs, so a bare number counts only where its source says so."""
    if "PMID" in fields:
        return fields["PMID"][0]
    databases = " ".join(_values(fields, "DB", "DP")).lower()
    links = _values(fields, *_LINK_TAGS)
    notes = map(_NOTED_PMID.fullmatch, _values(fields, *_NOTE_TAGS))
    candidates = [*_values(fields, "PM"), *(note[1] for note in notes if note)]
    if "embase" in databases or any("embase.com" in link for link in links):
        candidates += _values(fields, "C5")
    elif _PUBMED_DATABASE.search(databases):
        candidates += _values(fields, "AN")
    candidates += [link for link in links if "/" in link]
    pmids = (found.pmid for text in candidates for found in try_citations(text) or ())
    return next((str(pmid) for pmid in pmids if pmid), None)


def _doi(fields: Fields) -> str | None:
    texts = _values(fields, "DO", "DI", "LID", "AID", "M3", *_LINK_TAGS)
    citations = (try_citations(text.removesuffix("[doi]").strip()) or () for text in texts)
    return next((found.text for some in citations for found in some if found.doi), None)


FORMAT = Format("RIS or MEDLINE text", _recognises, _entries)
