"""Finds whether a study's main result is a benefit, no difference or harm."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from evgrade.domain.findings.appraisal import DIRECTIONS, Design, Direction
from evgrade.domain.findings.limitations import CLINICAL_STUDIES
from evgrade.learning.calibration import softmax
from evgrade.readers.builtin.classification import (
    count_features,
    likeliest_value,
)
from evgrade.readers.builtin.linear_model import FACT, LinearModel, Terms
from evgrade.readers.builtin.text.cues import NEGATORS
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Passage

VERDICTS = (*DIRECTIONS, "mixed")  # the model's classes
_AFFIRMED = word_set("better worse more less differs same")
_CLAIMS = _AFFIRMED | {f"no_{cue}" for cue in _AFFIRMED}
_CONTRASTS = word_set("but however although though despite whereas while")
_CONCESSIONS = word_set("although though despite whereas while")
_QUALIFIERS = _CONCESSIONS | {"but", "without", ";"}
_COMPARISONS = (Design.RCT, Design.SYSTEMATIC_REVIEW)
_OUTCOME_REACH = 6
_INCONCLUSIVE = 0.6  # the probability beyond which no direction is given


def main_result_passage(own: Sequence[Passage]) -> Passage | None:
    """Return the first conclusion that makes a claim, or else the last result that does."""
    conclusions = [each for each in own if each.part == "conclusion"]
    if conclusions and not conclusions[0].heading:
        conclusions.sort(key=lambda each: ("concluding" not in each.cues, "%" in each.tokens))
    results = [each for each in reversed(own) if each.part == "results"]
    claims = [
        each
        for each in conclusions + results
        if "insufficient" in each.cues or not _CLAIMS.isdisjoint(each.cues)
    ]
    # Side effects are the main finding only where the conclusions have nothing else.
    return min(claims, key=lambda p: (p.part == "results", _is_on_safety(p)), default=None)


def _is_on_safety(passage: Passage) -> bool:
    return "better" not in passage.cues and not passage.cues.keys().isdisjoint(
        ("safety", "no_safety")
    )


def _quoted_passage(own: Sequence[Passage], design: Design) -> Passage | None:
    """Return the sentence that shows the direction. Without one, a study is given none."""
    if main := main_result_passage(own):
        return main
    # Without a claim, only a trial's or review's results can show which way its conclusion points.
    if design in _COMPARISONS and any(each.part == "results" for each in own):
        return next((each for each in own if each.part == "conclusion"), None)
    return None


def describe_direction(own: Sequence[Passage], design: Design) -> Terms:
    """Describe the main result, the other conclusions and the results to the direction model."""
    main = main_result_passage(own)
    conclusions = [each for each in own if each.part == "conclusion"]
    results = [each for each in own if each.part == "results"]
    nearest = [main] if main else conclusions[:1] or results[:1]
    leading = set(chain.from_iterable(map(direction_terms, nearest)))
    overall = {f"#{design}", *leading}
    overall.update([f"#{term}" for term in overall if term.startswith("#first:")])
    for passage in conclusions:
        terms = leading if passage is nearest[0] else direction_terms(passage)
        overall.update([f"#ends {t}" if t[0] == FACT else f"ends:{t}" for t in terms])
        overall.update([f"#concludes:{cue}" for cue in passage.cues])
        if passage is conclusions[0]:
            overall.update([f"#opens {term}" for term in _broad_facts(terms)])
    claiming = [each for each in results if not _CLAIMS.isdisjoint(each.cues)]
    claims = [_broad_facts(_claim_terms(each, range(len(each.tokens)))) for each in claiming]
    overall.update(count_features(Counter(chain.from_iterable(claims)), "#results "))
    overall.update([f"#first result {term}" for terms in claims[:1] for term in terms])
    overall.update(map("result:".__add__, set().union(*(each.stems for each in results))))
    for title in (each for each in own if each.part == "title"):
        overall.update([f"title:{stem}" for stem in title.stems])
        overall.update([f"#title:{cue}" for cue in title.cues])
    return overall


def _broad_facts(terms: Terms) -> list[str]:
    return [term for term in terms if term[0] == FACT and " " not in term]


def direction_terms(passage: Passage) -> Terms:
    """Describe one sentence's main clause: its words, their negation and its claims."""
    clause = _main_clause(passage)
    words = ["0" if t[0].isdigit() else t for t in passage.tokens[clause.start : clause.stop]]
    terms = {*words, *map(" ".join, pairwise(words)), *_claim_terms(passage, clause)}
    negated = False
    for word in words if "#negation" in terms else ():
        negated = word in NEGATORS or (negated and word not in _CONTRASTS and word != ",")
        if negated:
            terms.add(f"not:{word}")
    return terms


def _claim_terms(passage: Passage, clause: range) -> Terms:
    """Describe a clause's claims, whether they are good news, and their significance."""
    claims = _claims(passage, clause)
    terms = {f"#{cue}" for _, cue in claims}
    terms.update([f"#first:{cue}" for _, cue in claims[:1]])
    for start, cue in claims:
        if cue in ("more", "less"):
            terms.update([f"#{cue} {word}" for word in passage.tokens[start + 1 : start + 4]])
    if not NEGATORS.isdisjoint(passage.tokens[clause.start : clause.stop]):
        terms.add("#negation")
    terms.update([f"##good:{good}" for good in _valences(passage, claims)])
    for number in passage.numbers if "p" in passage.tokens else ():
        match passage.words_before(number.start, 2):
            case ["p", "=" | "<" | ">" as sign]:
                terms.add(f"#significant:{sign != '>' and number.value <= 0.05}")
    return terms


def _claims(passage: Passage, clause: range) -> list[tuple[int, str]]:
    """List the position and name of each cue in the clause that claims a result."""
    found = _CLAIMS.intersection(passage.cues)
    return sorted((at, cue) for cue in found for at in passage.cues[cue] if at in clause)


def _valences(passage: Passage, claims: Sequence[tuple[int, str]]) -> Iterator[bool]:
    """Tell for each claimed change whether it is good news. For most outcomes, less is better."""
    if not claims:
        return
    welcome = set(passage.cues.get("welcome", ()))
    ills = {*passage.cues.get("patient", ()), *passage.cues.get("disease", ())}
    ills.update(at for at, word in enumerate(passage.tokens) if word in ("risk", "incidence"))
    for start, cue in claims:
        if cue in ("better", "worse"):
            yield cue == "better"
        elif cue in ("more", "less"):
            after = range(start + 1, start + _OUTCOME_REACH)
            before = range(start - 1, start - _OUTCOME_REACH, -1)
            outcome = next((at for at in (*after, *before) if at in welcome or at in ills), None)
            if outcome is not None:
                yield (outcome in welcome) == (cue == "more")


def _main_clause(passage: Passage) -> range:
    """Return a conclusion's tokens up to any qualification, such as ", without more bleeding"."""
    words = passage.tokens
    whole = range(len(words))
    claims = _claims(passage, whole)
    if passage.part != "conclusion" or not claims or words[0] in _CONCESSIONS:
        return whole
    for index in range(claims[0][0] + 1, len(words)):
        if words[index] in _QUALIFIERS or (
            words[index] in ("with", "and") and passage.token(index + 1) == "no"
        ):
            return range(index)
    return whole


def find_directions(
    records: Sequence[Sequence[Passage]], designs: Sequence[Design], model: LinearModel
) -> list[tuple[Finding | None, list[float]]]:
    """Give each direction, and the scores in the order of DIRECTIONS, which add up to 1."""
    quoted = list(map(_quoted_passage, records, designs))
    margins = model.margins(
        describe_direction(own, design) if main else set()
        for own, design, main in zip(records, designs, quoted, strict=True)
    )
    scores, mixed = softmax(margins[:, :-1]).tolist(), softmax(margins)[:, -1].tolist()
    return [
        _direction(main, designs[at], scores[at], mixed[at]) if main else (None, [])
        for at, main in enumerate(quoted)
    ]


def _direction(
    main: Passage, design: Design, scores: list[float], mixed: float
) -> tuple[Finding | None, list[float]]:
    if mixed > _INCONCLUSIVE:
        return None, scores
    value, runner_up = likeliest_value(dict(zip(DIRECTIONS, scores, strict=True)))
    claims = _claims(main, _main_clause(main))
    if value == Direction.BENEFIT and claims:
        if any(at < claims[0][0] for at in main.cues.get("insufficient", ())):
            return None, scores  # "there is insufficient evidence that it helps"
        if _states_harm(main, claims):
            return Finding(Direction.HARM, main.source, (value,)), scores
    if runner_up and design not in CLINICAL_STUDIES:
        return None, scores
    return Finding(value, main.source, runner_up), scores


def _states_harm(main: Passage, claims: Sequence[tuple[int, str]]) -> bool:
    """Whether the one claim is of less survival or more deaths, which the model seldom sees."""
    changes = [each for each in claims if each[1] != "differs"]  # "associated with" has no sign
    if len(changes) != 1:
        return False
    at, cue = changes[0]
    harms = {"less": ("survival",), "more": ("mortality", "deaths", "risk")}.get(cue, ())
    describes_people = "at" in main.words_before(at, 2)  # "those at increased risk"
    return main.token(at + 1) in harms and not describes_people
