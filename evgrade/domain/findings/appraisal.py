"""A study's findings, such as its design and size, and the source of each in its record."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

from evgrade.domain.errors import InputError

DEFAULT_READER, LLM_READER = "builtin", "llm"


class Design(StrEnum):
    SYSTEMATIC_REVIEW = "systematic_review"
    RCT = "rct"
    NONRANDOMISED_TRIAL = "nonrandomised_trial"
    COHORT = "cohort"
    CASE_CONTROL = "case_control"
    CROSS_SECTIONAL = "cross_sectional"
    CASE_REPORT = "case_report"
    GUIDELINE = "guideline"
    NARRATIVE_REVIEW = "narrative_review"
    OPINION = "opinion"
    PROTOCOL = "protocol"
    ANIMAL = "animal"
    IN_VITRO = "in_vitro"
    OTHER = "other"


class QuestionType(StrEnum):
    """The kind of clinical question. Prevention, screening and harm count as treatment."""

    TREATMENT = "treatment"
    DIAGNOSIS = "diagnosis"
    PROGNOSIS = "prognosis"


class OutcomeType(StrEnum):
    PATIENT_ORIENTED = "patient_oriented"
    DISEASE_ORIENTED = "disease_oriented"


class Direction(StrEnum):
    BENEFIT = "benefit"
    NO_DIFFERENCE = "no_difference"
    HARM = "harm"


class Criterion(StrEnum):
    MET = "met"
    NOT_MET = "not_met"
    NOT_REPORTED = "not_reported"


class Timing(StrEnum):
    PROSPECTIVE = "prospective"
    RETROSPECTIVE = "retrospective"


class ReviewedDesign(StrEnum):
    """What a review included. `trials` are not all said to be randomised."""

    RCT = "rct"
    TRIALS = "trials"
    OBSERVATIONAL = "observational"
    MIXED = "mixed"


class Heterogeneity(StrEnum):
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"


class ReviewQuality(StrEnum):
    """A review's own verdict on its studies."""

    GOOD = "good"
    POOR = "poor"


class StudyQuality(StrEnum):
    GOOD = "good"
    LIMITED = "limited"


class Certainty(StrEnum):
    """GRADE's certainty of the evidence."""

    HIGH = "high"
    MODERATE = "moderate"
    LOW = "low"
    VERY_LOW = "very_low"


class Measure(StrEnum):
    RISK_RATIO = "RR"
    ODDS_RATIO = "OR"
    HAZARD_RATIO = "HR"
    MEAN_DIFFERENCE = "MD"
    STANDARDISED_MEAN_DIFFERENCE = "SMD"
    RISK_DIFFERENCE = "RD"
    DIFFERENCE = "difference"  # the authors do not say whether of means or of risks


RATIOS = frozenset({Measure.RISK_RATIO, Measure.ODDS_RATIO, Measure.HAZARD_RATIO})


class Effect(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An effect estimate with its confidence interval."""

    measure: Measure
    estimate: float
    low: float | None = None
    high: float | None = None
    confidence: float | None = None  # of the interval, in per cent
    unit: str | None = None  # of a difference
    outcome: str | None = None  # what it is an effect on, if that is not the main outcome

    @property
    def no_effect(self) -> int:
        """The value that this measure has where the groups do not differ."""
        return 1 if self.measure in RATIOS else 0

    @property
    def includes_no_effect(self) -> bool:
        """Whether the interval spans no effect."""
        return self.low is not None and self.low < self.no_effect < (self.high or 0)

    def __str__(self) -> str:
        figures = (self.estimate, self.low or 0, self.high or 0)
        places = max(len(f"{each:f}".rstrip("0").partition(".")[2]) for each in figures)
        unit = f" {self.unit}".replace(" %", "%") if self.unit else ""
        shown = f"{self.measure} {self.estimate:,.{places}f}{unit}"
        if self.low is not None:
            confidence = f"{self.confidence:g}% " if self.confidence else ""
            shown += f" ({confidence}CI {self.low:,.{places}f} to {self.high:,.{places}f})"
        return f"{shown} for {self.outcome}" if self.outcome else shown


DESIGNS = tuple(Design)
DIRECTIONS = tuple(Direction)
PATIENT_ORIENTED, DISEASE_ORIENTED = OutcomeType.PATIENT_ORIENTED, OutcomeType.DISEASE_ORIENTED
MET, NOT_MET, NOT_REPORTED = Criterion.MET, Criterion.NOT_MET, Criterion.NOT_REPORTED
TRIAL_CRITERIA = ("blinding", "concealment", "intention_to_treat", "attrition")


class Source(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Where a finding comes from. Without a kind, it was judged from the record as a whole."""

    kind: str | None = None  # "title", "sentence", "tag" or "person"
    # A sentence is Publication.sections[section].text[start:end], however abstracts are split.
    section: int = 0
    start: int = 0
    end: int = 0
    tag: str | None = None  # the publication type, MeSH heading or journal
    reader: str | None = None  # who found it, where two readers' findings are mixed


WHOLE_RECORD, TITLE, BY_PERSON = Source(), Source("title"), Source("person")
EXCLUDED_BY_PERSON = "excluded by a person"


class QuotedFinding(NamedTuple):
    """A finding with the words that it rests on."""

    name: str
    value: Any
    source: str | None  # "title", "sentence", "tag" or "person"
    text: str | None  # for a person: who, when and why
    unsure: bool = False
    runner_up: Any = None  # if it is unsure
    reader: str | None = DEFAULT_READER  # None for a person


class Appraisal(msgspec.Struct, frozen=True, gc=False):
    """All the findings on one study.

    None, False and "not_reported" all mean that the record does not say.
    """

    pmid: int
    design: Design = Design.OTHER
    level: int | None = None  # 1 to 3. SORT derives it: no reader gives it, and it is not stored
    excluded: str | None = None  # why this is not evidence
    has_abstract: bool = True
    not_english: bool = False  # the abstract, so only the title and tags were read
    preprint: bool = False
    year: int | None = None

    text_design: Design = Design.OTHER  # the design from title and abstract alone
    design_scores: tuple[float, ...] = ()  # in the order of DESIGNS, adding up to 1
    sample_size: int | None = None
    follow_up_months: float | None = None
    question_type: QuestionType = QuestionType.TREATMENT
    outcome_type: OutcomeType | None = None
    direction: Direction | None = None
    direction_scores: tuple[float, ...] = ()  # in the order of DIRECTIONS

    blinding: Criterion = NOT_REPORTED
    concealment: Criterion = NOT_REPORTED
    intention_to_treat: Criterion = NOT_REPORTED
    attrition: Criterion = NOT_REPORTED  # met: over 80% were followed up
    double_blind: bool = False
    placebo_controlled: bool = False
    multicentre: bool = False
    timing: Timing | None = None
    reference_standard: bool = False
    validated_rule: bool = False
    study_quality: StudyQuality | None = None  # an overall judgement, which overrules the criteria

    study_count: int | None = None  # 0: the review found nothing to include
    reviewed_design: ReviewedDesign | None = None
    heterogeneity: Heterogeneity | None = None
    i_squared: float | None = None  # per cent: the first that a review states
    review_quality: ReviewQuality | None = None
    certainty: Certainty | None = None
    meta_analysis: bool = False
    cochrane: bool = False
    withdrawn: bool = False
    expression_of_concern: bool = False  # its journal has published one about it

    population: str | None = None  # these four are phrases, in the record's own words
    intervention: str | None = None
    comparator: str | None = None
    main_outcome: str | None = None
    effect: Effect | None = None
    conclusion: str | None = None  # the authors' own sentence

    registry_ids: tuple[str, ...] = ()
    review_id: str | None = None  # Cochrane's number, which all versions of a review share
    updates: tuple[int, ...] = ()
    updated_by: tuple[int, ...] = ()

    sources: dict[str, Source] = {}  # by finding
    unsure: dict[str, Any] = {}  # each one's runner-up

    # People's corrections are applied to the stored findings, and are not stored with them.
    correction_id: int | None = None  # the latest
    corrected_by: dict[str, str] = {}  # who, when and why

    @property
    def abstract_read(self) -> bool:
        return self.has_abstract and not self.not_english

    def by_person(self, name: str) -> bool:
        """Whether this finding is a person's correction."""
        return self.sources.get(name) == BY_PERSON

    def to_json(self) -> bytes:
        """Encode what a reader found, without the fields that are derived later."""
        found = msgspec.structs.asdict(self)
        return msgspec.json.encode({name: found[name] for name in found if name not in _DERIVED})

    @staticmethod
    def from_json(stored: str | bytes) -> "Appraisal":
        return _DECODER.decode(stored)

    def changed(self, **values: Any) -> "Appraisal":
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **values)

    def corrected(self, corrections: Mapping[str, Any]) -> "Appraisal":
        """Return a copy with a person's values in place of the reader's, and a stale level."""
        if not corrections:
            return self
        values = {
            name: _MEMBERS[name][value] if value and name in _MEMBERS else value
            for name, value in corrections.items()
        }
        sources = self.sources | dict.fromkeys(values, BY_PERSON)
        if sources.get("study_quality") != BY_PERSON and self._outdates_quality(values):
            values["study_quality"] = None
            sources.pop("study_quality", None)
        redesigned = "design" in values and self.excluded in (None, Design.PROTOCOL)
        if "excluded" not in values and ("level" in values or redesigned):
            unfinished = values.get("design") == Design.PROTOCOL and "level" not in values
            values["excluded"] = "protocol" if unfinished else None
            sources.pop("excluded", None)
        unsure = {name: value for name, value in self.unsure.items() if name not in values}
        return self.changed(**values, sources=sources, unsure=unsure)

    def _outdates_quality(self, values: Mapping[str, Any]) -> bool:
        """Whether these corrections change what the overall judgement of quality rested on."""
        old, new = self.sample_size or 0, values.get("sample_size", self.sample_size) or 0
        return max(old, new) > 2 * min(old, new) or any(
            values[name] != getattr(self, name) for name in _JUDGED_BY if name in values
        )


def finding_name(text: str) -> str:
    """Parse the name of a finding that people may correct."""
    if (name := _as_word(text)) not in CORRECTABLE:
        raise InputError(f"{text[:80]!r} cannot be corrected. These can: {', '.join(CORRECTABLE)}.")
    return name


def finding_label(name: str) -> str:
    """Spell a finding's name, or a value of one, for a message. It can be typed back so."""
    return name.replace("_", " ")


def parse_finding(name: str, text: str) -> Any:
    """Parse a finding's value as a person typed it, or raise InputError with the choices."""
    name, word = finding_name(name), re.sub(r"(?<=[0-9])\.0+$", "", _as_word(text))
    if name in OPTIONAL and word in ("none", "null", "_"):
        return None
    kind = CORRECTABLE[name]
    if kind in (int, float) and name not in _VALUES:
        figures = r"([0-9]{1,3}(,[0-9]{3}){1,2}|[0-9]{1,9})" + (r"(\.[0-9]+)?" * (kind is float))
        least = int(name == "sample_size")  # a review may have found no study
        if re.fullmatch(figures, word) and (number := kind(word.replace(",", ""))) >= least:
            return number
        allowed = [("a whole number" if kind is int else "a number") + " above 0" * least]
    else:
        choices: Mapping[str, Any] = _VALUES.get(name, _TRUTHS)
        if word in choices:
            return choices[word]
        allowed = list(choices)
    allowed += ["none"] * (name in OPTIONAL)
    raise InputError(
        f"{text[:80]!r} is no value of {finding_label(name)}. Give one of: {', '.join(allowed)}."
    )


def _as_word(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


CHOICES: Mapping[str, type[StrEnum]] = {
    "design": Design,
    "text_design": Design,
    "question_type": QuestionType,
    "outcome_type": OutcomeType,
    "direction": Direction,
    **dict.fromkeys(TRIAL_CRITERIA, Criterion),
    "timing": Timing,
    "reviewed_design": ReviewedDesign,
    "heterogeneity": Heterogeneity,
    "review_quality": ReviewQuality,
    "study_quality": StudyQuality,
    "certainty": Certainty,
}
CORRECTABLE: Mapping[str, type] = {
    "level": int,
    "excluded": bool,
    **{name: kind for name, kind in CHOICES.items() if name != "text_design"},
    **dict.fromkeys(("sample_size", "study_count"), int),
    "follow_up_months": float,
    **dict.fromkeys(("double_blind", "placebo_controlled", "multicentre", "meta_analysis"), bool),
    **dict.fromkeys(("reference_standard", "validated_rule"), bool),
}
OPTIONAL = frozenset(
    each.name for each in msgspec.structs.fields(Appraisal) if each.default is None
) - {"level"}
_JUDGED_BY = (
    *("design", "question_type", "reviewed_design", "review_quality", "timing"),
    *("reference_standard", "validated_rule", *TRIAL_CRITERIA),
)
_TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
_MEMBERS = {name: {each.value: each for each in kind} for name, kind in CHOICES.items()}
_VALUES: Mapping[str, Mapping[str, Any]] = {
    **_MEMBERS,
    "level": {"1": 1, "2": 2, "3": 3},
    "excluded": {word: EXCLUDED_BY_PERSON if truth else None for word, truth in _TRUTHS.items()},
}
_DERIVED = ("level", "correction_id", "corrected_by")
FINDING_NAMES = Appraisal.__struct_fields__
_DECODER = msgspec.json.Decoder(Appraisal)
