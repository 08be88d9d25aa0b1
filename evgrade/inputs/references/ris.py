"""RIS, and PubMed's MEDLINE text (.nbib): both are lines of `TAG - value`."""

import re
from collections.abc import Iterable, Iterator

from evgrade.inputs.columns import evidence_header_score
from evgrade.inputs.formats.base import Content
from evgrade.inputs.problems import Problems
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid

_RIS_LINE = re.compile(r"\s{0,3}(?:TY {1,2}- |ER  -\s*$)")
_MEDLINE_START = re.compile(r"\s{0,3}PMID- ")
# A line of an abstract may start with "ER- and", so a short tag needs a space before its dash.
_FIELD = re.compile(
    r" {0,3}([A-Z][A-Z0-9]{3}|[A-Z][A-Z0-9]{1,2}(?= )|ER(?=-\s*$)) {0,2}-(?:\s|$)(.*)"
)
_PUBMED_DATABASE = re.compile(r"pubmed|medline|\bnlm\b|\b(?:cmedm|mdc|mnh)\b")
_OVID_MEDLINE_LINK = re.compile(r"[?&]D=(?:med|mes[xz]|prem|pmnm|ppez)\w*&(?:\S*&)?AN=([0-9]+)")
_TITLES = ("TI", "T1")
_AUTHORS = ("AU", "A1")
_JOURNALS = ("TA", "J2", "JA", "JO", "JF", "T2", "JT")
_DOIS = ("DO", "DI", "LID", "AID", "M3")
_LINKS = ("UR", "L1", "L2", "L3", "LK")
_NOTES = ("AN", "N1", "M2", "U1", "U2", "C2", "C3", "ID", "PMC", "PMCID")
_OWN = {"TY", "PMID", "PM", "DO", "AN", *_TITLES, *_AUTHORS}  # a stray line has none of these
_WANTED = {"DB", "DP", "C5", "C7", "PY", "Y1", "DA", "VL", "VI", "SP", "EP", "PG"}
_WANTED.update(_OWN, _JOURNALS, _DOIS, _LINKS, _NOTES)
_MAX_VALUES = 200  # lines of one field; more are a consortium's authors
_SHORTEST_OVID_ID = 7  # EndNote writes its own, shorter, record numbers under the same tag


class _Fields(dict[str, list[str]]):
    """One record's values, by tag."""

    def every(self, *tags: str) -> list[str]:
        """Return all the values of these tags."""
        return [value for tag in tags for value in self.get(tag, ())]

    def first(self, *tags: str) -> str:
        """Return the first value of these tags, or ""."""
        return next(iter(self.every(*tags)), "")


def _tagged(content: Content, start: re.Pattern[str]) -> bool:
    """Whether a file has such a line, and is not a table with a record pasted into a cell."""
    head = content.head
    return any(map(start.match, head)) and not evidence_header_score(re.split("[,;\t]", head[0]))


def _records(content: Content) -> Iterator[ExportedRecord]:
    """Yield the records of RIS or MEDLINE text."""
    is_ris = _tagged(content, _RIS_LINE)
    for line, fields in _split(content.lines(), content.problems, is_ris=is_ris):
        yield ExportedRecord(
            line,
            _pmid(fields),
            fields.every(*_DOIS),
            fields.every(*_LINKS),
            ["\n".join(fields[tag]) for tag in _NOTES if tag in fields],
            " ".join(fields.get("TI") or fields.every("T1")),
            fields.every(*_AUTHORS),
            fields.first("PY", "Y1", "DA") if is_ris else fields.first("DP"),
            fields.first(*_JOURNALS),
            fields.first("VL", "VI"),
            "-".join(dict.fromkeys(fields.every("SP", "EP"))) or fields.first("PG", "C7"),
        )


def _split(
    lines: Iterable[str], problems: Problems, *, is_ris: bool
) -> Iterator[tuple[int, _Fields]]:
    """Yield each record's line and fields. A record ends at ER, or where TY or PMID comes again."""
    # Not rispy: it gives no line numbers, and silently drops a reference that lacks its TY or ER
    # line (as in a cut-off export) or has one space before each dash.
    start, tag, fields = 0, "", _Fields()
    for line, text in enumerate(lines, 1):
        if field := _FIELD.match(text):
            name, value = field[1], field[2].strip()
            if name == "ER" and (not value or "ER  -" in text):
                if not _OWN.isdisjoint(fields):
                    yield start, fields
                start, tag, fields = 0, "", _Fields()
                if not (field := _FIELD.match(value)):
                    continue
                name, value = field[1], field[2]  # files were joined without a line end
            if name in ("TY", "PMID") and name in fields:
                yield start, fields
                start, fields = 0, _Fields()
            elif name == "TY" and _OWN.isdisjoint(fields) and not tag:
                start, fields = 0, _Fields()  # what came before was a note between records
            start, tag, text = start or line, name, value
        elif not text.strip() and _OWN.isdisjoint(fields):
            tag = ""
        if tag in _WANTED and (text.strip() or tag == "TY"):
            values = fields.setdefault(tag, [])
            if len(values) < _MAX_VALUES:
                values.append(text.strip())
    if not _OWN.isdisjoint(fields):
        if is_ris:
            raise problems.fatal(
                start, "the last reference has no 'ER  -' line: the file is cut off. Export again."
            )
        yield start, fields


def _pmid(fields: _Fields) -> int | None:
    """Find a record's PMID. Accession numbers look alike, so one counts only from some makers."""
    databases = " ".join(fields.every("DB", "DP")).lower()
    links = " ".join(fields.every(*_LINKS))
    candidates = [*fields.every("PMID", "PM"), *_OVID_MEDLINE_LINK.findall(links)]
    if "embase" in databases or "embase.com" in links:
        candidates += fields.every("C5")
    elif "scopus" in databases or "scopus.com" in links:
        candidates += fields.every("C2")
    elif _PUBMED_DATABASE.search(databases):
        numbers = fields.every("AN")
        if "proquest" in links or "proquest" in databases:  # its own number, then the database's
            numbers = [number.partition(";")[2] for number in numbers]
        candidates += numbers
        if "ovid" in databases:
            candidates += [one for one in fields.every("ID") if len(one) >= _SHORTEST_OVID_ID]
    return leading_pmid(*candidates)


RIS = export_format("RIS", lambda content: _tagged(content, _RIS_LINE), _records)
MEDLINE = export_format(
    "MEDLINE text", lambda content: _tagged(content, _MEDLINE_START), _records
)._replace(holds_records=True)
