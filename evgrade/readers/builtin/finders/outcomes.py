"""Finds what kind of question a study asked, and whether its outcomes matter to patients."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from evgrade.domain.findings.appraisal import (
    DISEASE_ORIENTED,
    PATIENT_ORIENTED,
    WHOLE_RECORD,
    Design,
    QuestionType,
)
from evgrade.readers.builtin.classification import (
    BatchFeatures,
    Classified,
    count_features,
)
from evgrade.readers.builtin.linear_model import Models, Terms
from evgrade.readers.builtin.text.outcome_phrases import OUTCOMES as OUTCOME_CUES
from evgrade.readers.builtin.text.passages import (
    Finding,
    Findings,
    Passage,
    PassageBatch,
    first_with_cue,
)
from evgrade.tokens import Tokens

QUESTIONS = tuple(QuestionType)
OUTCOMES = (PATIENT_ORIENTED, DISEASE_ORIENTED, None)
# A missed surrogate can earn an A, which is the worse mistake.
_SURROGATE_ODDS = 1.7
# A test's accuracy is neither kind of outcome, and SORT ranks such studies by their methods.
_ACCURACY_ODDS = 1.0
_KINDS = frozenset({"patient", "disease", "no_patient", "no_disease"})
_KEY_ZONES = ("title", "aim", "primary", "conclusion")


def find_topics(batch: PassageBatch, designs: Sequence[Design], models: Models) -> list[Findings]:
    """Find each record's type of question, and whether its outcomes are patient-oriented."""
    topics = describe_topics(batch, designs)
    questions = Classified(topics, models["question_type"], QUESTIONS)
    outcomes = Classified(topics, models["outcome_type"], OUTCOMES)
    found: list[Findings] = []
    for at, own in enumerate(batch.own):
        question = questions.finding(at)
        accuracy = _ACCURACY_ODDS if question.value == QuestionType.DIAGNOSIS else 0
        outcome = outcomes.finding(at, {DISEASE_ORIENTED: _SURROGATE_ODDS, None: accuracy})
        # A guess from a title or a line that names no outcome would make it level 3 for nothing.
        if outcome.runner_up and len(own) < 3 and not first_with_cue(own, *OUTCOME_CUES):
            outcome = Finding(None, WHOLE_RECORD, (outcome.value,))
        found.append({"question_type": question, "outcome_type": outcome})
    return found


def describe_topics(batch: PassageBatch, designs: Sequence[Design]) -> BatchFeatures:
    """Describe each record to the question and outcome models, counting key sentences apart."""
    own = list(chain.from_iterable(batch.own))
    is_key = [zone_of(each) in _KEY_ZONES for each in own]
    of_passages = [
        batch.own_stems,
        batch.own_stems.in_rows(is_key).prefixed("key:"),
        Tokens.of([each.cues for each in own]).renamed("#{}:0".format),
    ]
    overall = [
        batch.distinct_stems,
        batch.repeated_stems(2).prefixed("twice:"),
        batch.repeated_stems(4).prefixed("often:"),
        Tokens.listed(list(map(_cue_terms, batch.own, designs))),
    ]
    return BatchFeatures(batch.own, of_passages, overall)


def _cue_terms(own: Sequence[Passage], design: Design) -> Terms:
    """Describe how often each cue occurs, in all and in each zone."""
    cues: defaultdict[str, int] = defaultdict(int)
    for passage in own:
        zone = zone_of(passage)
        for cue, starts in passage.cues.items():
            cues[cue] += len(starts)
            cues[f"{cue} in {zone}"] += len(starts)
    terms = count_features(cues)
    terms.update(_surrogate_share_terms(own), [f"##{design}"])
    return terms


def zone_of(passage: Passage) -> str:
    """Name a passage's zone: "primary" or "safety" if it tells of such outcomes, else its part."""
    if "primary" in passage.cues or "outcome" in passage.heading:
        return "primary"
    # Any drug trial lists nausea and headache, which does not make its outcomes the patient's.
    return "safety" if "safety" in passage.cues and passage.part == "results" else passage.part


def _surrogate_share_terms(own: Sequence[Passage]) -> Terms:
    """Describe what share of the outcomes named in each zone are surrogates."""
    tallies: defaultdict[tuple[str, str], int] = defaultdict(int)
    for passage in own:
        names_outcome = not _KINDS.isdisjoint(passage.cues)
        if names_outcome and "unmeasured" not in passage.cues:
            zone = zone_of(passage)
            for kind in ("patient", "disease"):
                mentions = _count_mentions(passage, kind)
                tallies[zone, kind] += mentions
                tallies["all", kind] += mentions * (zone != "safety")
    terms = set()
    for zone in {zone for zone, _ in tallies}:
        patient, disease = tallies[zone, "patient"], tallies[zone, "disease"]
        if patient or disease:
            terms.add(f"##{zone} surrogates:{round(3 * disease / (patient + disease))}")
    return terms


def _count_mentions(passage: Passage, cue: str) -> int:
    """Count a cue's mentions, except where it only names who was studied: "patients with pain"."""
    return sum(
        "with" not in passage.words_before(start, 3) or "associated" in passage.tokens
        for name in (cue, f"no_{cue}")
        for start in passage.cues.get(name, ())
    )
