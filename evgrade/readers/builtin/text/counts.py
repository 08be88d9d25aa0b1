"""Finding the numbers that count people or studies, and each one's stage in the study's flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.numbers import Number
from evgrade.readers.builtin.text.passages import Passage

# Models see these words as their class, in capitals, so that they suit any field.
_NOUNS = {
    "PEOPLE": "patients participants subjects women men children adults infants individuals people "
    "persons volunteers adolescents outpatients inpatients cases survivors smokers students "
    "girls boys males females mothers neonates newborns babies residents respondents veterans "
    "workers nurses physicians athletes recruits soldiers couples pts recipients users members "
    "pregnancies births deliveries teenagers youths elders seniors parents caregivers carriers "
    "diabetics asthmatics schoolchildren toddlers employees runners parturients nonsmokers "
    "enrollees beneficiaries sufferers hypertensives twins donors clients players inmates "
    "attendees nulliparae primiparae gravidas relatives siblings offspring pupils clinicians "
    "pairs dyads families households admissions dentists pharmacists practitioners "
    "professionals drivers inhabitants fetuses probands decedents interviewees teachers doctors "
    "surgeons providers responders",
    "STUDIES": "trials trial studies study rcts rct cohorts crts datasets",
    "PAPERS": "articles papers reports publications records citations abstracts references titles "
    "manuscripts reviews",
    "PLACES": "centers centres hospitals sites countries institutions practices clinics schools "
    "databases",
    "THINGS": "eyes knees hips samples specimens lesions tumors episodes visits procedures teeth "
    "feet shoulders",
    "EVENTS": "events deaths",
    "READERS": "assessors raters readers observers reviewers authors investigators researchers",
}
_OTHER_WORDS = {
    "ALLOTTED": "randomized randomly assigned allocated divided randomization",
    "ENROLLED": "enrolled recruited entered participated studied registered accrued consented",
    "INCLUDED": "included include includes including inclusion comprising comprised involving "
    "involved totaling totalling enrolling representing encompassing covering consisted "
    "retained contributed",
    "MET": "met meeting fulfilled fulfilling satisfied meet qualified",
    "ANALYSED": "analyzed analysed evaluable evaluated assessed analysis analyses pooled examined",
    "SCREENED": "screened screening potentially retrieved invited approached initially potential "
    "yielded mailed sent contacted",
    "DROPPED": "excluded withdrew dropped lost rejected discontinued refused declined died",
    "PLANNED": "planned target required needed estimated ongoing awaiting",
    "ARM": "group groups arm arms placebo",
    "CONTROLS": "control controls healthy matched",
    "NEW": "new additional further",
}
CLASSES = {w: name for name, words in (_NOUNS | _OTHER_WORDS).items() for w in words.split()}
# What became of those who were counted, from the least telling to the most.
STAGES = (
    *("DROPPED", "PLANNED", "SCREENED", "identified", "received", "underwent", "completed"),
    *("POOL", "eligible", "ANALYSED", "selected", "MET", "INCLUDED", "ENROLLED", "ALLOTTED"),
)
_ADMITTED = STAGES[STAGES.index("eligible") :]
_THEM = word_set("which whom these them those only")
UNITS = word_set(
    "% - / ± percent per mg g kg mcg microg ml l iu u units mm cm gy mmol mmhg fold times x "
    "year years yr y month months mo week weeks wk day days d hour hours h minutes min degrees "
    "cycles doses courses sessions microgram micrograms milligrams mug nm kcal january february "
    "march april june july august september october november december"
)
_NAMING = word_set(
    "- / < > ± per type phase grade stage aged age group day days week weeks month months"
)
_AGED = word_set("man woman boy girl age")
_BREAKS = word_set("of in with were was had to for from who ) ; : = at on by that which 0 %")
_NOUN_REACH = 9
# Options are compared in pairs, so this bounds the work. Abstracts give their totals early.
MOST_COUNTS = 60


@dataclass(eq=False, slots=True)
class Count:
    """A number of things in the text, with what it counts and the words around it."""

    value: int
    passage: Passage
    place: int  # of the passage in the record
    number: Number
    before: list[str]  # a few words, by class
    after: list[str]  # as far as the next count
    kind: str  # a class of nouns, "n=" or "bare"
    has_share: bool  # as in "nine (20%)"
    stage: str

    @property
    def is_part(self) -> bool:
        """Whether this is a numerator, as 12 is in "12 of 40" and "12/40"."""
        return self.after[:1] in (["of"], ["out"], ["/"]) and len(self.after) < 4


def word_class(word: str) -> str:
    """Return a word's class, such as PEOPLE, or "0" for a figure, or else the word."""
    return CLASSES.get(word) or ("0" if "0" <= word[0] <= "9" else word)


def find_counts(passages: Sequence[Passage]) -> list[Count]:
    """Find the first MOST_COUNTS counts in a record."""
    counts: list[Count] = []
    for place, passage in enumerate(passages):
        numbers = [number for number in passage.numbers if _is_count(passage, number)]
        if passage.part == "notes" or not numbers:
            continue
        words = list(map(word_class, passage.tokens))
        for number in numbers:
            words[number.end - 1] = "0"
        for number, end in zip(numbers, [*(n.start for n in numbers[1:]), len(words)], strict=True):
            before = ["^", "^", *words[max(number.start - 7, 0) : number.start]]
            after = words[number.end : end]
            if has_share := after[:1] == ["("] and after[2:4] == ["%", ")"]:
                after = after[4:]
            described = (
                before,
                after,
                _counted_kind(before, after),
                has_share,
                _flow_stage(before, after),
            )
            counts.append(Count(int(number.value), passage, place, number, *described))
        if len(counts) >= MOST_COUNTS:
            break
    del counts[MOST_COUNTS:]
    for first, second in pairwise(counts):
        _borrow_from_neighbour(first, second)
    return counts


def _borrow_from_neighbour(first: Count, second: Count) -> None:
    """Fill in a count's kind or stage from the adjacent count."""
    if first.place == second.place and first.is_part and first.value <= second.value:
        if first.kind == "bare":  # "15 of 37 studies were included"
            first.kind = second.kind
        if second.stage not in ("SCREENED", "ALLOTTED", "ENROLLED", "identified"):
            first.stage, second.stage = first.stage or second.stage, "POOL"
    elif second.kind == "bare" and second.value <= first.value and second.place - first.place < 2:
        # "88 articles, of which 23 met the criteria"
        of_them = not _THEM.isdisjoint(second.before[-3:]) or second.after[:2] == ["of", "these"]
        if first.kind in _NOUNS and (of_them or second.stage in _ADMITTED):
            second.kind = first.kind


def _is_count(passage: Passage, number: Number) -> bool:
    """Whether this is a number of things, and not a measure, a name, a year or part of a range."""
    written = passage.tokens[number.start]
    following, preceding = passage.token(number.end), passage.token(number.start - 1)
    if not number.value or not number.value.is_integer():
        return False
    if "." in written and passage.tokens[number.end - 1] != "million":
        return False
    if CLASSES.get(following) in _NOUNS:
        return True
    if following == "/":
        return passage.token(number.end + 1).isdigit() and preceding != "/"
    if following in UNITS or (preceding == "of" and passage.token(number.start - 2) in _AGED):
        return False
    if 1900 < number.value < 2030 and len(written) == 4:
        return preceding == "=" or passage.token(number.start - 2) == "total"
    if preceding in _NAMING:
        is_whole = preceding == "/" and passage.token(number.start - 2).isdigit()
        return is_whole or (preceding == "group" and number.value > 9)
    opens_range = following in ("to", "and", "or") and passage.token(number.end + 1).isdigit()
    return not (opens_range and passage.token(number.end + 2) in UNITS)


def _counted_kind(before: Sequence[str], after: Sequence[str]) -> str:
    """Tell what a count is of, from the word classes around it."""
    if before[-2:] == ["n", "="]:
        # "cohort studies (n = 14)", but not "six trials (n = 950)"
        counts_studies = before[-4:-3] in (["STUDIES"], ["PAPERS"]) and "0" not in before
        return before[-4] if counts_studies else "n="
    for at, word in enumerate(after[:_NOUN_REACH]):
        if word in _NOUNS:
            return "PEOPLE" if after[at + 1 : at + 2] == ["PEOPLE"] else word  # "study subjects"
        if word in _BREAKS:
            return "bare"
    return "PEOPLE" if "CONTROLS" in after[:4] else "bare"


def _mentions_screening(after: Sequence[str]) -> bool:
    """Whether the words speak of screening, as "assessed for eligibility" does."""
    return not {("for", "eligibility"), ("full", "text")}.isdisjoint(pairwise(after))


def _own_clause(after: Sequence[str]) -> Sequence[str]:
    """Cut off trailing verbs that belong to the next count: "screened 900 and enrolled 312"."""
    verbs = len(list(takewhile(lambda word: word in STAGES, reversed(after))))
    rest = after[: len(after) - verbs]
    return rest if rest and rest[-1] in ("and", "then", ",") else after


def _flow_stage(before: Sequence[str], after: Sequence[str]) -> str:
    """Tell how far those who were counted got, as one of STAGES or ""."""
    following = [word for word in _own_clause(after)[:14] if word in STAGES]
    if following[:1] in (["SCREENED"], ["DROPPED"]):
        return following[0]
    if _mentions_screening(after[:12]) and not {"INCLUDED", "MET"}.intersection(following):
        return "SCREENED"
    nearest = next((word for word in reversed(before[-4:]) if word in STAGES or word == "0"), "0")
    return max([*following, *([] if nearest == "0" else [nearest])], key=STAGES.index, default="")
