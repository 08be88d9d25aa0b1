"""Recovers the sections of an abstract whose headings are written in line."""

import re

from evgrade.pubmed.publication import Section

_HEADING = re.compile(r"(?:^|(?<=[.?!)\]] ))([A-Z][A-Z ,&/'()-]{2,80}):(?: |$)")


def split_sections(abstract: str) -> tuple[Section, ...]:
    opening, *rest = _HEADING.split(abstract)
    parts = [("", opening), *zip(rest[::2], rest[1::2], strict=True)]
    return tuple(Section(label, "", text.strip()) for label, text in parts if label or text)
