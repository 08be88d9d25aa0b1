"""A record together with its sentences and findings, as people are shown it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from evgrade.domain.findings.appraisal import (
    DEFAULT_READER,
    FINDING_NAMES,
    TRIAL_CRITERIA,
    WHOLE_RECORD,
    Appraisal,
    Design,
    Effect,
    QuotedFinding,
    Source,
)
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence


@dataclass(frozen=True, slots=True)
class AppraisedRecord:
    publication: Publication
    sentences: Sequence[Sentence]
    appraisal: Appraisal
    retracted: bool = False  # today, be it by its own content or by another record
    deleted: bool = False

    @property
    def findings(self) -> list[QuotedFinding]:
        """The findings that are shown, each with its quotation."""
        return list(map(self._quoted, shown_findings(self.appraisal)))

    def _quoted(self, name: str) -> QuotedFinding:
        study = self.appraisal
        source = study.sources.get(name, WHOLE_RECORD)
        text = study.corrected_by.get(name) or quote(self.publication, source)
        value, runner_up = plain_value(getattr(study, name)), plain_value(study.unsure.get(name))
        reader = None if study.by_person(name) else source.reader or DEFAULT_READER
        unsure = name in study.unsure
        return QuotedFinding(name, value, source.kind, text, unsure, runner_up, reader)

    def quoted_sentences(self) -> dict[str, int]:
        """For each finding that quotes the abstract, the index of the sentence where it starts."""
        spans = list(sentence_sources(self.publication, self.sentences))
        return {
            name: index
            for name, source in self.appraisal.sources.items()
            if source.kind == "sentence"
            for index, span in enumerate(spans)
            if span.section == source.section and span.start <= source.start < span.end
        }

    def heading_of(self, sentence: Sentence) -> str:
        return self.publication.sections[sentence.section].heading


def shown_findings(study: Appraisal) -> list[str]:
    """Name what was found, and a trial's criteria even if not reported, in the fields' order."""
    shown = {"design", "level", *study.sources, *study.unsure}
    if study.design in (Design.RCT, Design.NONRANDOMISED_TRIAL):
        shown.update(TRIAL_CRITERIA)
    return [name for name in FINDING_NAMES if name in shown]


def quote(publication: Publication, source: Source) -> str | None:
    """Return the record's words that a source points at."""
    if source.kind == "sentence":
        text = publication.sections[source.section].text[source.start : source.end]
        return " ".join(text.split())
    return publication.title if source.kind == "title" else source.tag


def sentence_sources(publication: Publication, sentences: Sequence[Sentence]) -> Iterator[Source]:
    """Locate each sentence in its section, whose white space may differ from the sentence's."""
    section, end = None, 0
    for sentence in sentences:
        if sentence.section != section:
            section, end = sentence.section, 0
        text = publication.sections[section].text
        start = text.find(sentence.text[0], end)
        verbatim = text.startswith(sentence.text, start)
        for part in [sentence.text] if verbatim else sentence.text.split():
            end = text.find(part, end) + len(part)
        yield Source("sentence", section, start, end)


def plain_value(value: object) -> Any:
    return str(value) if isinstance(value, StrEnum | Effect) else value
