"""A record with all that was read from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evgrade.domain.findings.appraisal import Appraisal, QuotedFinding
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.quoting import quote_findings
from evgrade.sentences.sentence import Sentence


@dataclass(frozen=True, slots=True)
class AppraisedRecord:
    publication: Publication
    sentences: Sequence[Sentence]
    appraisal: Appraisal
    deleted: bool = False

    @property
    def findings(self) -> list[QuotedFinding]:
        return quote_findings(self.appraisal, self.publication, self.sentences)

    def heading_of(self, sentence: Sentence) -> str:
        return self.publication.sections[sentence.section].heading
