"""The reader that asks a language model, one record a request, and trusts only what it quotes."""

from collections.abc import Callable, Sequence

from evgrade.domain.claims import UNREAD, ClaimJudgement, Stance
from evgrade.domain.errors import EvgradeError
from evgrade.domain.findings.appraisal import DEFAULT_READER, LLM_READER, Appraisal, Design
from evgrade.pubmed.publication import Publication
from evgrade.readers.appraised_record import quote
from evgrade.readers.builtin.claims.encoding import plain_claim
from evgrade.readers.builtin.linear_model import packaged_models
from evgrade.readers.builtin.reader import BuiltinReader, appraise_passages
from evgrade.readers.builtin.text.passages import read_passages
from evgrade.readers.llm.answers import ClaimAnswer, FindingsAnswer
from evgrade.readers.llm.merging import attributed, merge
from evgrade.readers.llm.questions import (
    PROMPTS_VERSION,
    Question,
    claim_question,
    findings_question,
)
from evgrade.readers.llm.quotations import find_words, locate, whole_sentences
from evgrade.readers.llm.verification import verified_findings
from evgrade.sentences.sentence import Sentence

Ask = Callable[[Question], str]  # gives JSON that fits the question's schema, or raises


def _refuse(question: Question) -> str:
    raise EvgradeError("Only a job that chose the language model may send it a record.")


class LlmReader:
    """Without `ask` it sends nothing, and only names the readings that are stored."""

    name = LLM_READER
    batch_size = 1

    def __init__(self, model: str, ask: Ask = _refuse) -> None:
        self._ask, self._builtin = ask, BuiltinReader()
        self.version = f"{model} (prompts {PROMPTS_VERSION}, built-in {self._builtin.version})"
        self.checker = f"{model} (prompts {PROMPTS_VERSION}, built-in {self._builtin.checker})"

    def read(
        self, publications: Sequence[Publication], sentences: Sequence[Sequence[Sentence]]
    ) -> list[Appraisal]:
        return [self._read(*each) for each in zip(publications, sentences, strict=True)]

    def _read(self, record: Publication, sentences: Sequence[Sentence]) -> Appraisal:
        passages = read_passages(record, sentences)
        builtin = appraise_passages(record, passages, packaged_models())
        if not builtin.abstract_read or builtin.excluded not in (None, Design.PROTOCOL):
            return attributed(builtin)
        answer = FindingsAnswer.model_validate_json(self._ask(findings_question(record)))
        return merge(record, passages, verified_findings(answer, record), packaged_models())

    def judge_claim(self, claim: str, publication: Publication) -> ClaimJudgement:
        if not (publication.abstract.strip() and plain_claim(claim)):
            return UNREAD._replace(reader=DEFAULT_READER)
        answer = ClaimAnswer.model_validate_json(self._ask(claim_question(claim, publication)))
        if judgement := verified_judgement(answer, claim, publication):
            return judgement
        builtin = self._builtin.judge_claim(claim, publication)._replace(reader=DEFAULT_READER)
        says_nothing = answer.quote is None and answer.stance is Stance.NEITHER
        doubted = says_nothing and builtin.stance is not Stance.NEITHER
        return builtin._replace(sure=False) if doubted else builtin


def verified_judgement(
    answer: ClaimAnswer, claim: str, record: Publication
) -> ClaimJudgement | None:
    """Give the model's judgement, or None if it does not quote the record."""
    source = locate(answer.quote or "", record)
    if not source or source.kind == "tag":
        return None
    words = quote(record, whole_sentences(source, record))
    judgement = ClaimJudgement(answer.stance, answer.sure, words, reader=LLM_READER)
    difference = answer.difference if answer.stance is Stance.NEITHER else None
    phrase = difference and find_words(difference.phrase, claim)
    # The reason says that the record lacks the phrase, so that must be true.
    if difference and phrase and not locate(phrase[0], record):
        return judgement._replace(difference=difference.kind, phrase=phrase[0])
    return judgement
