"""Checks a model's quotations and numbers against the record that it was shown."""

import re
from collections.abc import Iterator
from itertools import accumulate

from evgrade.domain.findings.appraisal import TITLE, Source
from evgrade.pubmed.publication import Publication
from evgrade.readers.appraised_record import quote
from evgrade.readers.builtin.claims.thesaurus import FUNCTION_WORDS
from evgrade.readers.builtin.text.numbers import find_numbers
from evgrade.readers.builtin.text.passages import tokenise
from evgrade.sentences.splitting import split_sentences

# Models often type these for one another.
_LOOKALIKES = ("-‐‑‒–—−", "'‘’′", '"“”″', ".·")
_PATTERN_OF = {mark: f"[{re.escape(marks)}]" for marks in _LOOKALIKES for mark in marks}
# A quotation may not start or end inside a word or a number: "12 adults" is not in "412 adults".
_START, _END = r"(?:(?<!\w)(?<![0-9][.,·](?=[0-9]))|(?!\w))", r"(?:(?!\w)(?![.,·][0-9])|(?<!\w))"
_FIGURE = re.compile(
    r"(?:(?<![\w%)])([-–−]))?([0-9]{1,3}(?:,[0-9]{3})+|[0-9]*[.·]?[0-9]+)([.·][0-9]+)?"
)


def find_words(quotation: str, text: str) -> re.Match[str] | None:
    """Find a quotation in a text, whatever its spacing, letter case and style of dashes."""
    words = re.findall(r"\w+", quotation.lower())
    if len(quotation) > 2 * len(text) or FUNCTION_WORDS.issuperset(words):
        return None
    parts = (
        "".join(_PATTERN_OF.get(character) or re.escape(character) for character in word)
        for word in quotation.strip().rstrip(".").split()
    )
    return re.search(_START + r"\s+".join(parts) + _END, text, re.IGNORECASE)


def locate(quotation: str, record: Publication) -> Source | None:
    """Find where a record has a quotation: in its abstract, its title or its publication types."""
    if found := find_words(quotation, record.abstract):
        return max(_overlaps(found, record), key=lambda each: each.end - each.start, default=None)
    if find_words(quotation, record.title):
        return TITLE
    tags = (each for each in record.publication_types if each.lower() == quotation.lower())
    return next((Source("tag", tag=each) for each in tags), None)


def _overlaps(found: re.Match[str], record: Publication) -> Iterator[Source]:
    """Cut a match in the whole abstract, which has the headings in line, into its sections."""
    offset = 0
    for index, section in enumerate(record.sections):
        offset = record.abstract.index(section.text.rstrip(), offset + len(section.heading))
        start, end = max(found.start() - offset, 0), min(found.end() - offset, len(section.text))
        if start < end:
            yield Source("sentence", index, start, end)
        offset += len(section.text)


def own_words(quotation: str, record: Publication) -> str | None:
    """Give a quotation as the record spells it, or None if the record does not have it."""
    source = locate(quotation, record)
    if source == TITLE and (found := find_words(quotation, record.title)):
        return found[0]
    return quote(record, source) if source else None


def whole_sentences(source: Source, record: Publication) -> Source:
    """Widen a quotation to its sentences, so that a reader sees a "not" that it leaves out."""
    if source.kind != "sentence":
        return source
    text = record.sections[source.section].text
    visible = [at for at, character in enumerate(text) if not character.isspace()]
    ends = list(accumulate(len("".join(each.split())) for each in split_sentences(text)))
    spans = [(visible[a], visible[b - 1] + 1) for a, b in zip([0, *ends], ends, strict=False)]
    touched = [(start, end) for start, end in spans if start < source.end and source.start < end]
    return Source("sentence", source.section, touched[0][0], touched[-1][1])


def counts_in(text: str) -> set[float]:
    """The numbers that a text has in figures or in words, without their signs."""
    return {number.value for number in find_numbers(tokenise(text))}


def signed_figures_in(text: str) -> set[float]:
    """The figures in a text. A dash is a minus sign unless it joins the two ends of a range."""
    return {
        float(f"{'-' * bool(sign)}{whole.replace(',', '')}{fraction}".replace("·", "."))
        for sign, whole, fraction in _FIGURE.findall(text)
        if not (fraction and not whole.replace(",", "").isdigit())
    }
