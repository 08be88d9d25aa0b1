"""How many people took part: each count in the text is a candidate, and a model ranks them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from evgrade.appraisal.linear import LinearModel
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.numbers import LARGEST, Number
from evgrade.appraisal.text.passages import Finding, Passage

PEOPLE = word_set(
    "patients participants subjects women men children adults infants individuals people persons "
    "volunteers adolescents outpatients inpatients cases controls survivors smokers students "
    "girls boys males females mothers neonates newborns babies residents respondents veterans "
    "workers nurses physicians athletes recruits soldiers couples pts recipients users members "
    "pregnancies births deliveries teenagers youths elders seniors parents caregivers carriers "
    "diabetics asthmatics schoolchildren toddlers employees runners parturients nonsmokers "
    "enrollees beneficiaries sufferers hypertensives twins donors clients players "
    "inmates attendees nulliparae primiparae gravidas relatives siblings offspring "
    "pupils clinicians"
)
UNITS = word_set(
    "% - / ± percent per mg g kg mcg microg ml l iu u units mm cm gy mmol mmhg fold times x "
    "year years yr y month months mo week weeks wk day days d hour hours h minutes min degrees "
    "cycles doses courses sessions microgram micrograms milligrams mug nm kcal january february "
    "march april june july august september october november december"
)
_OTHER_THINGS = word_set(
    "centers centres hospitals sites countries institutions practices clinics schools trials "
    "studies rcts groups arms events deaths person patient woman articles regimens eyes knees hips"
)
_BREAKS = word_set("of in with were was had to for from who ( ) ; : = at on by")
_ENROLLED = word_set(
    "enrolled recruited included entered studied participated registered accrued underwent "
    "assigned allocated randomized randomly"
)
_LABELLING = word_set(
    "- / < > ± per type phase grade stage aged age group day days week weeks month months"
)
_NOT_ENROLLED = word_set(
    "planned target targeted required needed screened invited excluded approached considered"
)
_NOTIONAL = word_set("estimated planned target")
_GROUPS = word_set("group arm")
_SEXES = ({"male", "female"}, {"males", "females"}, {"men", "women"}, {"boys", "girls"})
_IN_EACH_GROUP = (["in", "each", "group"], ["in", "each", "arm"])
_ARM_WORDS = frozenset({"group", "arm", "control", "controls", "placebo", "or", "and", "of"})
_NOUN_REACH = 10
_MOST_ARMS = 4
_LEAST_PROBABILITY = 0.04
_LEAST_BARE_COUNT = 10


class Candidate(NamedTuple):
    value: int
    passage: Passage
    terms: list[str]


def counted_noun(passage: Passage, number: Number, nouns: frozenset[str]) -> int | None:
    """How many words stand between a whole number and one of the nouns, if it counts them."""
    if not is_count(passage, number) or passage.token(number.end) in (",", "and"):
        return None
    for distance, word in enumerate(passage.tokens[number.end : number.end + _NOUN_REACH]):
        if word in nouns:
            return distance
        if word in _BREAKS or word in _OTHER_THINGS or word in PEOPLE or word.isdigit():
            return None
    return None


def counts_people(passage: Passage) -> bool:
    return any(_kind(passage, number) in ("people", "n=") for number in passage.numbers)


def is_count(passage: Passage, number: Number) -> bool:
    """Whether this is a number of things, and not a measure, a label or one end of a range."""
    after = passage.tokens[number.end : number.end + 3]
    opens_range = (
        len(after) == 3
        and after[0] in ("to", "and", "or")
        and after[1].isdigit()
        and after[2] in UNITS
    )
    return (
        number.value.is_integer()
        and not opens_range
        and passage.token(number.end) not in UNITS
        and passage.token(number.start - 1) not in _LABELLING
    )


def size_candidates(passages: Sequence[Passage]) -> list[Candidate]:
    found = [c for each in passages if each.part != "notes" for c in _candidates_in(each)]
    counts = Counter(candidate.value for candidate in found if "#sum" not in candidate.terms)
    people = [c.value for c in found if "#people" in c.terms or "#n=" in c.terms]
    ranks = {value: rank for rank, value in enumerate(sorted(set(people), reverse=True))}
    sums = {a + b for a, b in pairwise(people)}
    addends = {value for a, b in pairwise(people) if a + b in counts for value in (a, b)}
    twice = {a for a, b in pairwise(people) if 0.8 * a <= b <= 1.25 * a}
    largest = max(people, default=0)
    for order, (value, _, terms) in enumerate(found):
        kind = "sum" if "#sum" in terms else "stated"
        terms += (
            f"#{kind} order:{min(order, 5)}",
            f"#{kind} rank:{min(ranks.get(value, -1), 3)}",
            f"#{kind} share:{min(int(5 * value / (largest or 1)), 6)}",
            f"#{kind} repeats:{min(counts[value], 3)}",
            f"#{kind} total:{value in sums}",
            f"#{kind} addend:{value in addends}",
            f"#{kind} has twin:{value in twice}",
            f"#{kind} first people:{people[:1] == [value]}",
        )
    return found


def find_sample_size(passages: Sequence[Passage], model: LinearModel) -> Finding | None:
    scored = [(model.scores(c.terms)[1], c) for c in size_candidates(passages)]
    likely = [(chance, c) for chance, c in scored if chance > _LEAST_PROBABILITY]
    if not likely:
        return None
    _, best = max(likely, key=lambda pair: (pair[1].passage.own, pair[0]))
    return Finding(_with_other_groups(best), best.passage.support)


def _with_other_groups(best: Candidate) -> int:
    """The whole, if this is one group's size. The model learnt from trials that state a total."""
    passage = best.passage
    for first, second in pairwise(passage.numbers):
        if best.value in (first.value, second.value) and _are_both_sexes(passage, first, second):
            return int(first.value + second.value)
    counts = [n for n in passage.numbers if n.value > _MOST_ARMS and is_count(passage, n)]
    sizes = [int(number.value) for number in counts if _kind(passage, number) == "n="]
    if len(set(sizes)) == len(sizes) == 4 and sum(sizes[:2]) == sum(sizes[2:]):
        return sum(sizes[:2])  # the same people, divided in two ways
    chosen = next((number for number in counts if number.value == best.value), None)
    if chosen is None:
        return best.value
    if len(counts) == 2 and _are_two_groups(passage, *counts):
        return int(counts[0].value + counts[1].value)
    if passage.tokens[chosen.end + 1 : chosen.end + 4] in _IN_EACH_GROUP:
        groups = (n.value for n in passage.numbers if passage.token(n.end) in ("groups", "arms"))
        return best.value * next((int(n) for n in groups if 2 < n <= _MOST_ARMS), 2)
    return best.value


def _are_both_sexes(passage: Passage, first: Number, second: Number) -> bool:
    """As in "72 male and 4 female patients"."""
    words = (*passage.tokens[first.end : second.start], passage.token(second.end))
    return len(words) == 3 and words[1] in ("and", ",") and {words[0], words[2]} in _SEXES


def _are_two_groups(passage: Passage, first: Number, second: Number) -> bool:
    """As in "300 cases and 600 controls", or "80 patients took a drug and 75 took none"."""
    one = passage.tokens[first.end : second.start]
    other = passage.tokens[second.end : second.end + 6]
    if _kind(passage, first) != "people" or one[-1] not in ("and", "with", "versus", "vs"):
        return False
    if "(" in one and ")" not in one:
        return False
    verbs = [
        next((w for w in words if w not in PEOPLE and w != "were"), "") for words in (one, other)
    ]
    return (
        verbs[0] == verbs[1]
        or (verbs[1] == "to" and "to" in one)
        or not {"controls", "control"}.isdisjoint(other[:4])
        or not (_GROUPS.isdisjoint(one) or _GROUPS.isdisjoint(other))
    )


def _candidates_in(passage: Passage) -> Iterator[Candidate]:
    if not passage.numbers:
        return
    shared = [f"#part:{passage.part}", *(f"#label:{label}" for label in passage.labels)]
    shared += [f"#cue:{cue}" for cue in ("randomised", "earlier", "lost") if cue in passage.cues]
    shared.append(f"#enrolled:{not _ENROLLED.isdisjoint(passage.tokens)}")
    counts = [(number, kind) for number in passage.numbers if (kind := _kind(passage, number))]
    counts = [
        (number, kind)
        for number, kind in counts
        if not _is_notional(passage, number) and not _is_share(passage, number)
    ]
    if not _ENROLLED.isdisjoint(passage.tokens):
        # "Of 900 patients screened, 312 were randomised"
        counts = [each for each in counts if not _was_not_enrolled(passage, each[0])] or counts
    # "From a town (n = 9,000), 312 smokers were randomised"
    if len(counts) > 1 and passage.tokens[0] in ("of", "from") and "randomised" in passage.cues:
        (first, _), (second, _), *_ = counts
        pool = _ENROLLED.isdisjoint(passage.tokens[: second.start])
        if pool and first.value > second.value and _is_randomised(passage, second):
            counts = counts[1:]
    arms: dict[str, list[int]] = {}
    for number, kind in counts:
        value = int(number.value)
        arms.setdefault("n=" if kind == "n=" else "counts", []).append(value)
        yield Candidate(value, passage, [f"#{kind}", *shared, *_context(passage, number)])
    for kind, sizes in arms.items():
        if 1 < len(sizes) <= _MOST_ARMS and sum(sizes) <= LARGEST:
            balance = int(4 * min(sizes) / max(sizes))
            terms = ["#sum", f"#sum of {kind}", f"#arms:{len(sizes)}", f"#balance:{balance}"]
            # "120 patients, 60 in each arm" starts with its own total.
            terms.append(f"#holds total:{len(sizes) > 2 and 2 * max(sizes) >= sum(sizes)}")
            terms += [f"#sum by {word}" for word in _ARM_WORDS.intersection(passage.tokens)]
            yield Candidate(sum(sizes), passage, terms + [f"{term} sum" for term in shared])


def _is_notional(passage: Passage, number: Number) -> bool:
    """A number that was estimated or aimed for, and not counted."""
    before = reversed(passage.words_before(number.start, 4))
    beside = (*takewhile(lambda word: word not in (",", ";"), before), passage.token(number.end))
    in_millions = passage.tokens[number.end - 1] == "million" and passage.part != "methods"
    return in_millions or not _NOTIONAL.isdisjoint(beside)


def _is_share(passage: Passage, number: Number) -> bool:
    """Some of the people: "seven children (23%)" in the results, or "twenty (2 women)"."""
    after = passage.tokens[number.end : number.end + 5]
    if passage.part == "results" and after[1:2] == ["("] and after[3:] == ["%", ")"]:
        is_whole = after[2] == "100" or "of" in passage.words_before(number.start, 2)
        return not is_whole and _ENROLLED.isdisjoint(passage.tokens)
    return passage.token(number.start - 1) == "(" and any(
        whole.end == number.start - 1 and whole.value > number.value for whole in passage.numbers
    )


def _is_randomised(passage: Passage, number: Number) -> bool:
    cue = next((at for at in passage.cues["randomised"] if at >= number.end), None)
    return cue is not None and not any(number.end <= n.start < cue for n in passage.numbers)


def _was_not_enrolled(passage: Passage, number: Number) -> bool:
    after = passage.tokens[number.end : number.end + 3]
    around = passage.words_before(number.start, 3) + after
    return not _NOT_ENROLLED.isdisjoint(around) and _ENROLLED.isdisjoint(after)


def _kind(passage: Passage, number: Number) -> str | None:
    if number.value < 2 or not is_count(passage, number):
        return None
    before = passage.words_before(number.start, 2)
    after = passage.tokens[number.end : number.end + 3]
    if before == ["n", "="] or (before[1:] == ["("] and before[0] in PEOPLE and after[:1] == [")"]):
        return "n="
    if 1900 < number.value < 2100 and before[-1:] in (["in"], ["to"], ["and"], ["from"], ["since"]):
        return "people" if after and after[0] in PEOPLE and after[1:2] != ["were"] else None
    if counted_noun(passage, number, PEOPLE) is not None:
        return "people"
    if number.value < _LEAST_BARE_COUNT or 1900 < number.value < 2100:
        return None
    if before[-1:] == ["="] or not _OTHER_THINGS.isdisjoint(after[:2]):
        return None
    enrols = "randomised" in passage.cues or not _ENROLLED.isdisjoint(passage.tokens)
    allots = after[:1] in (["were"], ["received"]) or before == ["total", "of"]
    if number.start == 0 and passage.part == "methods":  # "Ninety Latinas were interviewed"
        subject = takewhile(lambda word: word not in _BREAKS, passage.tokens[:_NOUN_REACH])
        enrols = enrols or ("were" in passage.tokens and _OTHER_THINGS.isdisjoint(subject))
    return "bare" if allots or (enrols and after and after[0].isalpha()) else None


def _context(passage: Passage, number: Number) -> Iterator[str]:
    """Nearby words, with people and figures made alike so that the model suits any field."""
    before = [_shape(word) for word in passage.words_before(number.start, 4)] or ["^"]
    after = [_shape(word) for word in passage.tokens[number.end : number.end + 12]] or ["$"]
    yield f"#size:{min(int(number.value).bit_length(), 9)}"
    yield f"#in words:{passage.tokens[number.start].isalpha()}"
    yield f"#before:{before[-1]}"
    yield f"#not enrolled:{_was_not_enrolled(passage, number)}"
    yield f"#enrolled next:{not _ENROLLED.isdisjoint(before + after[:6])}"
    yield f"#one group:{not {'group', 'arm', 'each', 'placebo'}.isdisjoint(after[:6])}"
    yield f"#before:{' '.join(before[-2:])}"
    yield f"#after:{after[0]}"
    yield f"#after:{' '.join(after[:2])}"
    yield from (f"left:{word}" for word in before)
    yield from (f"right:{word}" for word in after)


def _shape(word: str) -> str:
    return "people" if word in PEOPLE else "0" if "0" <= word[0] <= "9" else word
