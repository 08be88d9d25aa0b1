"""The protocol of a study reader, and the readers that there are."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol

from evgrade.domain.claims import ClaimJudgement
from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import DEFAULT_READER, Appraisal
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

# Each is imported when first asked for, so that nobody pays for a reader that they do not use.
READERS = {
    "builtin": "evgrade.readers.builtin.reader:BuiltinReader",
    "llm": "evgrade.readers.llm.reader:LlmReader",
}


class StudyReader(Protocol):
    """Turns records into findings, and judges claims. Levels and grades are the scales' to give."""

    name: str
    version: str  # stored findings are reused until this changes. Results call it `appraiser`
    batch_size: int  # how many records it reads under one lease, before they are stored
    checker: str  # names how it judges claims. Stored judgements are reused until this changes

    def read(
        self, publications: Sequence[Publication], sentences: Sequence[Sequence[Sentence]]
    ) -> list[Appraisal]:
        """Give each record's findings, which must not depend on the others in the batch."""

    def judge_claim(self, claim: str, publication: Publication) -> ClaimJudgement:
        """Say whether one study supports a recommendation. Several threads may call it at once."""


def get_reader(name: str = DEFAULT_READER, model: str | None = None) -> StudyReader:
    """Make a reader. `model` names the language model of one that has any."""
    if name not in READERS:
        raise InputError(f"There is no reader {name[:80]!r}. Choose from: {', '.join(READERS)}.")
    reader: StudyReader = resolve_name(READERS[name])(*[model] if model else [])
    return reader
