"""Sentences that carry their own grade: "Velmarin eases pain (SOR: B, two small trials).¹"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evgrade.inputs import limits
from evgrade.inputs.entry import TableText
from evgrade.inputs.manuscripts.citation_marks import CitationMarks, explicit_marks, inferred_marks
from evgrade.inputs.manuscripts.document import FIELD_MARKER, SUPERSCRIPT, Paragraph
from evgrade.inputs.manuscripts.recommendations import Recommendation, RecommendationTable
from evgrade.inputs.ratings import CERTAINTY, CLASS, LEVEL, level_in

_BRACKETED = re.compile(
    r"\((?>((?:[^()]|\([^()]{0,200}\)){3,600}))\)"
    r"|\[(?>((?:[^\[\]]|\[[^\[\]]{0,200}\]){3,600}))\]"
)
_IS = r"[\s:=,]{0,3}"
_SORT = re.compile(
    r"\s*((?i:strength[ -]of[ -]recommendations?(?: taxonomy)?(?: ?[\[(]SORT?[\])])?"
    rf"|evidence rating)|SORT?)(?i: grade| rating)?{_IS}([ABC])\b(?![-–][A-Z])[\s,;:.–—-]*(.*)",
    re.DOTALL,
)
_LEVEL = re.compile(
    r"\b((?i:(?:oxford )?level(?: of evidence)?|evidence level|grade)|LOE|LoE|LE)(?: ?\[LOE\])?"
    rf"{_IS}({LEVEL}|{CERTAINTY})(?=\s*(?:[,;.]|$))"
    rf"|\b({CERTAINTY})[ -]((?i:certainty|quality))(?: of(?: the)?)?(?: evidence)?"
    r"(?=\s*(?:[,;.]|$))"
    rf"|\b((?i:certainty|quality) of(?: the)? evidence){_IS}({CERTAINTY})"
)
_CLASS = re.compile(
    rf"\b((?i:class(?: of recommendation)?)|COR){_IS}({CLASS})(?![\w-])"
    r"|\b((?i:strong|weak|conditional)|[A-DI]) (?:recommendation|statement)\b"
    r"|\b((?i:grade(?: of recommendation)?|recommendation grade)|GoR)[\s:]{1,2}([A-D])(?=\s*[,;])"
)
_NAMES_A_GRADE = re.compile(r"SOR|LO?E|COR|(?i:recommendation|statement|evidence|level|grade)")
_CITATION = (
    rf"(?:{SUPERSCRIPT.pattern}|{FIELD_MARKER.pattern}|\s?[\[(][0-9][0-9,;\s–-]{{0,200}}[\])]"
    r"|(?<=[.)])[0-9]{1,4}(?:[,–-][0-9]{1,4}){0,200}(?!\w|\.[0-9]))"
)
_AFTER = re.compile(rf"{_CITATION}{{0,20}}(?P<stop>[.?!])?(?:[,–-]?{_CITATION}){{0,20}}")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bvs)(?<!\bal)(?<!\bDr)(?<!\bSt)(?<!\.[a-z])(?<![Ff]ig)"
    rf"[.?!](?:(?<=[0-9]\.)(?![0-9])|(?<![0-9]\.))[”\"]?(?:[,–-]?{_CITATION}){{0,20}}\s+"
    r"(?=[A-Z“\"•])"
)
_LABEL = re.compile(
    r"^(?:(?i:evidence-based answer|answer|recommendation(?: [0-9.]+)?)\s?[:.]\s+"
    r"|EVIDENCE-BASED ANSWER\s+|[•▪*-]\s+|[0-9]{1,3}(?:\.[0-9]{1,2})*[.)]\s+)"
)
_CONNECTIVE = re.compile(r"^[\s,;:]*(?:(?:and|but|whereas|while|although|however),?\s+)?")
_MIN_CLAUSE_WORDS = 4  # a shorter one, or one that starts like this, needs the sentence's start
_DEPENDS = re.compile(r"(?:as|or|nor|not|so|with|in|for|to|at|on|by|than)\b")


def graded_sentences(paragraphs: Sequence[Paragraph]) -> Iterator[RecommendationTable]:
    """Yield the graded sentences of each paragraph that has some, as a table of their own."""
    question = ""
    for paragraph in paragraphs:
        text = " ".join(paragraph.text.split()) if "(" in paragraph.text else paragraph.text
        if text.endswith("?") and len(text) < 300 and not question:
            question = explicit_marks(re.sub(r"^(?:Q[:.]?|#+) ", "", text)).wording
        found = [
            (bracket, *rated)
            for bracket in (_BRACKETED.finditer(text) if _NAMES_A_GRADE.search(text) else ())
            if (rated := _rating(bracket[1] or bracket[2]))
        ]
        if rows := list(_rows(text, [(bracket, row) for bracket, row, _ in found])):
            for row in rows:
                row.page, row.question = paragraph.page, question if row.grade else ""
            labels = tuple(dict.fromkeys(label for *_, some in found for label in some))
            yield RecommendationTable(rows, paragraph.place, TableText(labels), is_prose=True)


def _rating(inner: str) -> tuple[Recommendation, list[str]] | None:
    """Read what stands in brackets as a row without its wording, with the labels that it uses."""
    marks = explicit_marks(inner)
    text = marks.wording.replace("–", "-").replace("‐", "-")
    if sort := _SORT.fullmatch(marks.wording):
        extra = {"Basis": sort[3]} if sort[3] else {}
        return Recommendation("", sort[2], "", extra, [marks]), [sort[1]]
    strength = _CLASS.search(text)
    level = _LEVEL.search(text, strength.end() if strength and strength[4] else 0)
    starts = [one.start() for one in (level, strength) if one]
    if not starts or min(starts) > 0:
        return None
    row, labels = Recommendation("", "", "", {}, [marks]), []
    if strength:
        labels.append(strength[1] or strength[4] or "Strength")
        row.strength = row.extra[labels[0].capitalize() if labels[0].islower() else labels[0]] = (
            strength[2] or strength[3] or strength[5]
        )
    if level:
        labels.append(level[1] or level[4] or level[5])
        row.level = level_in(level[2] or level[3] or level[6])
    # "(class III)" and "(grade 3)" more often describe a patient, and "(level 2)" a ward.
    is_vague = not strength and labels[0].lower() in ("grade", "level") and labels[0] != "GRADE"
    if (is_vague and not re.fullmatch(r"[12]?[A-D]", row.level)) or (
        not level and strength and not strength[3]
    ):
        return None
    return row, labels


def _rows(text: str, found: list[tuple[re.Match[str], Recommendation]]) -> Iterator[Recommendation]:
    """Give each grade the sentence or clause before it, and the citations in and after that."""
    start = 0
    sentence: list[Recommendation] = []  # the rows of a sentence that has not ended yet
    for (bracket, row), following in pairwise([*found, None]):  # type: ignore[misc]
        start = max(start, bracket.start() - limits.MANUSCRIPT_CELL_CHARACTERS)
        *earlier, clause = _sentences(text[start : bracket.start()].rstrip())
        after = _AFTER.match(text, bracket.end())
        assert after is not None
        start, tail = after.end(), after[0]
        ended = bool(after["stop"] or re.search(rf"[.?!]{_CITATION}*$", clause[-300:]))
        rest, *later = _sentences(text[start : following[0].start() if following else start + 2000])
        if not ended and (later or not following) and not rest.lstrip()[:1].isupper():
            start, tail, ended = start + len(rest), tail + rest, True
        if earlier:
            sentence = []
        if sentence:
            clause = _CONNECTIVE.sub("", clause)
        marks = _marks(_LABEL.sub("", clause.strip()), tail)
        wording = marks.wording.rstrip(",;: ")
        if sentence and (len(wording.split()) < _MIN_CLAUSE_WORDS or _DEPENDS.match(wording)):
            wording = f"{sentence[0].wording.rstrip('.')} … {wording}"
        if len(wording.split()) < 2:
            continue
        row.wording = wording[0].upper() + wording[1:] if sentence else wording
        row.wording += "" if wording.endswith((".", "?", "!")) else "."
        row.marks.append(marks)
        if ended:  # what ends a sentence is cited for each of its clauses that cites nothing
            for other in sentence:
                other.marks += [] if other.cites else [_marks("See it", tail)]
        sentence = [] if ended else [*sentence, row]
        yield row


def _sentences(text: str) -> list[str]:
    """Split a text into sentences, each with the citations that follow its full stop."""
    cuts = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _marks(clause: str, tail: str) -> CitationMarks:
    """Take the citations from a clause and from what follows its grade."""
    if re.match(r"[0-9]", tail):  # fused to the bracket, which is gone
        tail = re.sub(r"^[0-9,–-]+", r" [\g<0>]", tail)
    tail = re.sub(r"^\.([0-9][0-9,–-]*)", r" [\1].", tail)
    marks = explicit_marks(clause + tail.rstrip())
    return marks if marks.cites else inferred_marks(marks.wording, decimals=False)
