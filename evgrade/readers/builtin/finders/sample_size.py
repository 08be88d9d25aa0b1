"""Finds how many people took part, and how many studies a review included.

Each count in the text is a candidate, and so is each likely sum of counts, and saying nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Design
from evgrade.readers.builtin.classification import Candidate
from evgrade.readers.builtin.text.count_terms import CountSet, context_terms, total
from evgrade.readers.builtin.text.counts import CLASSES, Count
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.numbers import LARGEST
from evgrade.readers.builtin.text.passages import Passage

_NOT_PEOPLE = ("STUDIES", "PAPERS", "PLACES", "READERS")
_APIECE = word_set("each per pairs couples dyads matched groups")
_PLAINLY = "##times plainly:True"
_LEAST_SHARE = 0.3
_MOST_GROUPS = 6
_MOST_STUDIES = 3000
_FOUND = word_set(
    "found identified included met meet fulfilled satisfied eligible located find identify"
)
_CRITERIA = word_set("criteria eligible inclusion")
_EFFECTS = word_set("better less more differs no_better no_differs same p_value odds")
_LINKS = word_set("was were is are in between among across from for on")


def sample_size_candidates(counts: Sequence[Count], design: Design) -> list[Candidate]:
    """List the counts, sums and multiples that could be the sample size, and "not stated"."""
    family = design if design in (Design.SYSTEMATIC_REVIEW, Design.RCT) else "study"
    people = [
        count
        for count in counts
        if count.kind not in _NOT_PEOPLE and count.value > 2 and not _counts_groups(count)
    ]
    tally = CountSet(people, ("PEOPLE", "n="))
    candidates, contexts = [], {}
    # Describing candidates is slow, and a small share of the results is never the total.
    least = _LEAST_SHARE * max((each.value for each in people if _is_sample(each)), default=0)
    groups = [each for each in tally.groups if total(each) >= least or _is_sample(each[0])]
    openers = {each[0] for each in groups}
    for count in people:
        is_candidate = count.value >= least or count.stage or count.passage.part != "results"
        if not is_candidate and count not in openers:
            continue
        context = contexts[count] = context_terms(count)
        context.update((f"#{family} {count.kind} {count.passage.part}", f"#{family} {count.stage}"))
        if design == Design.SYSTEMATIC_REVIEW:
            context.update(_study_context_terms(count, counts))
        if not is_candidate:
            continue
        standing = tally.rank_terms(count.value, count)
        terms = context | standing | tally.count_terms(count)
        terms.update([f"{term} {family}" for term in standing])
        terms.update([f"{term[1:]} in {family}" for term in terms if term.startswith("##")])
        if count.kind == "PEOPLE" and len({each.value for each in tally.named}) == 1:
            terms.add(f"##alone {count.passage.part}")
        if design == Design.SYSTEMATIC_REVIEW:
            is_part = _is_from_some_studies(count, counts)
        else:
            multiples = list(_multiples(count, counts, tally, context))
            candidates += multiples
            is_part = any(_PLAINLY in each.terms for each in multiples) and count.kind == "PEOPLE"
        if not (
            is_part or _is_source_population(count, people) or tally.is_one_of_two_splits(count)
        ):
            candidates.append(Candidate(count.value, count.passage.source, terms))
    for group in groups:
        own = tally.sum_terms(group)
        terms = contexts[group[0]] | own | {f"#sum in {design}"}
        terms.update([f"{term[1:]} {family}" for term in own if term.startswith("##")])
        candidates.append(Candidate(total(group), group[0].passage.source, terms))
    silence = {"##none", f"#none in {design}", f"##none {family} {min(len(tally.named), 3)}"}
    return [*candidates, Candidate(None, WHOLE_RECORD, silence)]


def _is_sample(count: Count) -> bool:
    return count.kind in ("PEOPLE", "n=") and count.stage not in ("SCREENED", "PLANNED", "POOL")


def _counts_groups(count: Count) -> bool:
    """Whether this is a number of arms, as in "three groups"."""
    return 1 < count.value <= _MOST_GROUPS and count.kind == "bare" and "ARM" in count.after[:3]


def _is_source_population(count: Count, people: Sequence[Count]) -> bool:
    """Whether the sample was drawn from this count: "from 9,000, 812 were randomised"."""
    same = [each for each in people if each.place == count.place]
    if len(same) != 2 or count is not same[0] or count.passage.tokens[0] != "from":
        return False
    return not count.stage and (same[1].kind, same[1].stage) == ("PEOPLE", "ALLOTTED")


def _is_from_some_studies(count: Count, counts: Sequence[Count]) -> bool:
    """Whether these people are from only some of a review's studies: "four trials (n = 239)"."""
    studies = [each for each in counts if each.kind == "STUDIES"]
    beside = [each for each in studies if each.place == count.place]
    if not beside or beside[0].stage or beside[0].number.start > count.number.start:
        return False
    return any(
        each.place < count.place and each.stage == "INCLUDED" and each.value > total(tuple(beside))
        for each in studies
    )


def _study_context_terms(count: Count, counts: Sequence[Count]) -> Iterator[str]:
    """Describe a count of people by the counts of studies beside it."""
    studies = [each for each in counts if each.kind == "STUDIES"]
    most = max((each.value for each in studies), default=1)
    yield f"#per study:{min((count.value // most).bit_length(), 6)}"
    beside = [each for each in studies if each.place == count.place]
    earlier = [each for each in beside if each.number.start < count.number.start]
    if nearest := earlier[-1:] or beside[:1]:
        yield f"##studies:{nearest[0].value == most} {nearest[0] is studies[0]}"
    else:
        yield "##no studies"


def _multiples(
    count: Count, counts: Sequence[Count], tally: CountSet, context: set[str]
) -> Iterator[Candidate]:
    """List totals that follow from a count for each group: "45 patients in each group"."""
    passage, number = count.passage, count.number
    signs = _APIECE.intersection(passage.tokens[max(number.start - 3, 0) : number.end + 5])
    if not signs:
        return
    nearest_first = sorted(counts, key=lambda each: each.place != count.place)
    value = count.value * next((c.value for c in nearest_first if _counts_groups(c)), 2)
    plain = count.before[-2:] == ["ARM", "of"] or (
        not signs.isdisjoint(("each", "per"))
        and ("ARM" in count.after[:5] or count.after[:2] in (["PEOPLE", "each"], ["each", ")"]))
    )
    terms = {"#times", f"#times {count.kind}", f"#times stated:{value in tally.stated}"}
    terms.update((f"##times plainly:{plain}", *(f"#times by {sign}" for sign in signs)))
    if value <= LARGEST:
        yield Candidate(
            value, passage.source, context | terms | tally.rank_terms(value, count, "times")
        )


def study_count_candidates(passages: Sequence[Passage], counts: Sequence[Count]) -> list[Candidate]:
    """List the counts and sums that could be a review's number of studies, 0 and "not stated"."""
    studies = [c for c in counts if c.kind not in ("PEOPLE", "READERS") and c.value < _MOST_STUDIES]
    tally = CountSet(studies, ("STUDIES", "PAPERS"))
    people = [count for count in counts if count.kind in ("PEOPLE", "n=")]
    most_people = max(people, key=lambda count: count.value, default=None)
    candidates, contexts = [], {}
    for count in studies:
        earlier = {
            each.place for each in tally.named if each.place < count.place and each.value > 2
        }
        part, previous = count.passage.part, passages[count.place - 1].part
        context = contexts[count] = context_terms(count) | {
            f"#with most people:{most_people is not None and most_people.place == count.place}",
            f"#earlier sentences:{min(len(earlier), 3)}",
            f"#opens the results:{part == 'results' != previous}",
            f"##on effects:{not _EFFECTS.isdisjoint(count.passage.cues)}",
            f"#short:{len(count.passage.tokens) < 14} {count.stage}",
        }
        terms = context | tally.rank_terms(count.value, count) | tally.count_terms(count)
        if any(each.place == count.place and each.value > count.value for each in people):
            terms.add("#with people")
        candidates.append(Candidate(count.value, count.passage.source, terms))
    for group in tally.groups:
        if any(count.kind in tally.kinds for count in group):
            terms = contexts[group[0]] | tally.sum_terms(group)
            candidates.append(Candidate(total(group), group[0].passage.source, terms))
    admitted = any(count.stage in ("INCLUDED", "MET") for count in tally.named)
    if (empty := _empty_review_passage(passages)) and not admitted:
        nothing = Candidate(0, empty.source, {"###nothing", f"##nothing:{bool(tally.named)}"})
        if not any(count.place > passages.index(empty) for count in tally.named):
            return [nothing]
        candidates.append(nothing)
    return [
        *candidates,
        Candidate(None, WHOLE_RECORD, {"##none", f"##none {min(len(tally.named), 4)}"}),
    ]


def _empty_review_passage(passages: Sequence[Passage]) -> Passage | None:
    """Return the sentence which says that the review found no study to include, if any."""
    findings = (each for each in passages if each.part in ("results", "conclusion"))
    for order, passage in enumerate(findings):
        on_inclusion = order < 2 or not _CRITERIA.isdisjoint(passage.tokens)
        if (
            on_inclusion
            and not _FOUND.isdisjoint(passage.tokens)
            and _denies_studies(passage.tokens)
        ):
            return passage
    return None


def _denies_studies(tokens: Sequence[str]) -> bool:
    """Whether the words say that there were no studies."""
    for index, word in enumerate(tokens):
        if word == "with":
            break
        if word in ("no", "none") or (word == "any" and "not" in tokens[:index]):
            following = tokens[index + 1 : index + 6]
            if word == "none" and not _CRITERIA.isdisjoint(following):
                return True
            # "No difference was found between the trials" denies something else.
            if "STUDIES" in map(CLASSES.get, takewhile(lambda w: w not in _LINKS, following)):
                return True
    return False
