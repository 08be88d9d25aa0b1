"""What a model is asked: one record at a time, as JSON, under the instructions in `packaged/`."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.encoding import plain_claim
from evgrade.readers.llm.answers import Answer, ClaimAnswer, FindingsAnswer

PROMPTS_VERSION = 1  # raise it with any change to a prompt, a schema or the checking of answers
ANSWERS: dict[str, type[Answer]] = {"findings": FindingsAnswer, "claim": ClaimAnswer}
_LEVEL = r"[A-D](?:-[A-Z]{1,2})?"
# Guidelines write ratings in more ways than `plain_claim` knows: "(Class I, Level A)", "(1B)".
_RATING = re.compile(
    rf"""[(\[](?i:class\ |COR:?\ )?(?:I{{1,3}}[ab]?|[12])[,;/\ ]*(?i:level\ |LOE:?\ )?{_LEVEL}[)\]]
    | [(\[][^()\[\]]{{0,80}}\b(?i:recommendation|evidence|certainty|LOE|level\ [A-D1-5])\b
        [^()\[\]]{{0,80}}[)\]]
    | \b(?:SORT?|LOE|GRADE|(?i:strength\ of\ recommendation|level\ of\ evidence|evidence\ level))
        [\ :=]{{1,3}}(?:{_LEVEL}|[1-5]|(?i:high|moderate|(?:very\ )?low))\b\.?""",
    re.VERBOSE,
)


class Question(NamedTuple):
    kind: str  # a key of ANSWERS
    message: str  # the user's
    wording: str | None = None  # the recommendation that it reveals

    @property
    def instructions(self) -> str:
        return _instructions(self.kind)

    @property
    def schema(self) -> dict[str, Any]:
        return _schema(self.kind)

    @property
    def digest(self) -> bytes:
        """Identify all that the model is shown, so that its answer can be stored and reused."""
        shown = json.dumps([self.instructions, self.schema, self.message], sort_keys=True)
        return hashlib.sha256(shown.encode()).digest()


def findings_question(record: Publication) -> Question:
    types = [each for each in record.publication_types if each != "Journal Article"]
    return _question(
        "findings", title=record.title, publication_types=types, abstract=record.abstract
    )


def claim_question(claim: str, record: Publication) -> Question:
    unrated = " ".join(_RATING.sub("", plain_claim(claim)).split())
    texts = {"claim": unrated, "title": record.title, "abstract": record.abstract}
    return _question("claim", **texts)._replace(wording=claim)


def _question(kind: str, **texts: object) -> Question:
    message = json.dumps(texts, ensure_ascii=False)
    # Servers take "<|im_end|>" in a message for the end of the turn. Escaped, it stays text.
    return Question(kind, message.replace("<|", "\\u003c|"))


@cache
def _instructions(kind: str) -> str:
    return (Path(__file__).parent / "packaged" / f"{kind}.md").read_text(encoding="utf-8")


@cache
def _schema(kind: str) -> dict[str, Any]:
    """The answer's JSON schema, without the titles and descriptions that come from the code."""
    schema: dict[str, Any] = json.loads(
        json.dumps(ANSWERS[kind].model_json_schema()),
        object_hook=lambda part: {
            k: v for k, v in part.items() if k not in ("title", "description")
        },
    )
    return schema
