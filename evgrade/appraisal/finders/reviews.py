"""What a systematic review included, and what it makes of those studies."""

from collections.abc import Sequence
from itertools import takewhile

from evgrade.appraisal.finders.size import PEOPLE, counted_noun, is_count
from evgrade.appraisal.finders.tags import is_cochrane_review, tagged
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.numbers import Number
from evgrade.appraisal.text.passages import Finding, Findings, Passage, first_with, stated
from evgrade.pubmed.publication import Publication
from evgrade.sort.rules import AGREEING_SHARE

_STUDIES = word_set("trials trial studies study rcts rct cohorts")
_PAPERS = word_set("articles papers reports publications")
_INCLUDED = word_set(
    "included include includes met meeting fulfilled eligible involving comprising analyzed "
    "selected inclusion pooled totaling totalling enrolling"
)
_SCREENED = word_set("screened excluded potentially retrieved citations abstracts ongoing")
_FOUND = word_set(
    "found identified included met meet fulfilled satisfied eligible located find identify"
)
_CRITERIA = word_set("criteria eligible inclusion")
_LINKS = word_set("was were is are in between among across from for on")
_TESTING = word_set("p test tests tested examination examined explored assessed")
_SUBSET = word_set("only subanalysis sensitivity subgroup restricted few some")
_REPORTED = word_set("found showed reported demonstrated suggested favored favoured")
_EFFECT = word_set("better less")
_NO_EFFECT = word_set("no_better no_differs same worse")
_MOST_STUDIES = 1500
_SMALLEST_STUDY = 5  # patients
_HIGH_I2 = 50


def find_review(publication: Publication, own: Sequence[Passage]) -> Findings:
    # The methods say what would be looked for or tested; only what follows says what was found.
    findings = [each for each in own if each.part in ("results", "conclusion")]
    count = _study_count(own, _found_nothing(findings))
    meta_tag = tagged(publication, "meta-analysis", "network meta-analysis")
    return {
        "study_count": count,
        "sample_size": None if count and not count.value else _participants(own, count),
        "reviewed_design": _reviewed_design(publication, own),
        "heterogeneity": None if count and count.value < 2 else _heterogeneity(findings),
        "review_quality": _quality(findings),
        "meta_analysis": Finding(True, {"tag": meta_tag})
        if meta_tag
        else stated(True, own, "meta"),
        "cochrane": Finding(True, {"tag": publication.journal})
        if is_cochrane_review(publication)
        else None,
    }


def _study_count(own: Sequence[Passage], nothing: Finding | None) -> Finding | None:
    """The first count that is said to be included, or else the first count at all."""
    best = (0, nothing) if nothing else None
    for passage in own:
        for number in passage.numbers:
            rank = _rank_as_study_count(passage, number)
            if rank is not None and (best is None or rank > best[0]):
                best = rank, Finding(int(number.value), passage.support)
    return best[1] if best else None


def _rank_as_study_count(passage: Passage, number: Number) -> int | None:
    if not 0 < number.value <= _MOST_STUDIES:
        return None
    before = passage.words_before(number.start, 4)
    after = passage.tokens[number.end : number.end + 12]
    distance = counted_noun(passage, number, _STUDIES | _PAPERS)
    if after[:1] == ["("] and after[2:4] == ["%", ")"]:
        after = after[4:]
    if distance is None:
        # "Of 300 studies, 12 met the criteria"
        chosen = is_count(passage, number) and (
            after[:1] in (["met"], ["fulfilled"], ["involving"])
            or after[:2] in (["were", "included"], ["were", "eligible"])
            or (after[:1] == ["of"] and number.start == 0 and "included" in passage.tokens)
        )
        return 2 if chosen and not (_STUDIES | _PAPERS).isdisjoint(passage.tokens) else None
    if not {"new", "additional", "further", "least", "reviewers", "authors"}.isdisjoint(
        before[-1:] + after[:distance]
    ):
        return None
    if _is_narrowed(passage, number) or not _SCREENED.isdisjoint(before + after[: distance + 4]):
        return -1
    if passage.tokens[0] in ("of", "from", "among", "out") and number.start < 4:
        return 0
    if not _INCLUDED.isdisjoint(before + after) or not PEOPLE.isdisjoint(after[: distance + 6]):
        return 2 if number.value > 1 or "only" in before or "included" in before + after else None
    return None if number.value == 1 else int(after[distance] in _STUDIES)


def _is_narrowed(passage: Passage, number: Number) -> bool:
    """As in "88 articles were identified, of which 23 met the criteria"."""
    return any(
        later.start > number.start
        and passage.words_before(later.start, 2) == ["of", "which"]
        and not {"met", "fulfilled"}.isdisjoint(passage.tokens[later.end : later.end + 5])
        for later in passage.numbers
    )


def _counted_studies(passage: Passage) -> list[float]:
    return [n.value for n in passage.numbers if counted_noun(passage, n, _STUDIES) is not None]


def _found_nothing(findings: Sequence[Passage]) -> Finding | None:
    """After the opening results, "no trials were found in children" is about a side issue."""
    for order, passage in enumerate(findings):
        tokens = passage.tokens
        on_inclusion = not _CRITERIA.isdisjoint(tokens)
        if (
            (order < 2 or on_inclusion)
            and not _FOUND.isdisjoint(tokens)
            and _denies_studies(tokens)
        ):
            return Finding(0, passage.support)
    return None


def _denies_studies(tokens: Sequence[str]) -> bool:
    for index, word in enumerate(tokens):
        if word == "with":
            break
        if word in ("no", "none") or (word == "any" and "not" in tokens[:index]):
            following = tokens[index + 1 : index + 6]
            if word == "none" and not _CRITERIA.isdisjoint(following):
                return True
            # "No difference was found between the trials" denies something else.
            if not _STUDIES.isdisjoint(takewhile(lambda each: each not in _LINKS, following)):
                return True
    return False


def _participants(own: Sequence[Passage], count: Finding | None) -> Finding | None:
    """The total given with the number of studies, or else the largest count of people."""
    fewest = max(10, _SMALLEST_STUDY * count.value if count else 0)
    sizes = [
        (count is not None and passage.support == count.support, int(number.value), index)
        for index, passage in enumerate(own)
        if not (count and _is_on_some_studies(passage, count))
        for number in passage.numbers
        if number.value >= fewest and _counts_participants(passage, number)
    ]
    if not sizes:
        return None
    _, size, index = max(sizes)
    return Finding(size, own[index].support)


def _is_on_some_studies(passage: Passage, count: Finding) -> bool:
    """The people in "four trials (n = 239) reported pain" are not the review's total."""
    counted = _counted_studies(passage)
    if passage.support == count.support or passage.tokens[:3] == ["a", "total", "of"]:
        return False
    return 0 < max(counted, default=0) < count.value


def _counts_participants(passage: Passage, number: Number) -> bool:
    before = passage.words_before(number.start, 2)
    if "criteria" in passage.heading or "selection" in passage.heading or "least" in before:
        return False
    if before == ["n", "="]:
        # "Cohort studies (n = 14)" counts studies, and "six studies (n = 950)" people.
        of_studies = passage.token(number.start - 4) in _STUDIES and not _counted_studies(passage)
        return is_count(passage, number) and not of_studies
    return "every" not in before and counted_noun(passage, number, PEOPLE) is not None


def _reviewed_design(publication: Publication, own: Sequence[Passage]) -> Finding | None:
    scope = [each for each in own if each.part != "conclusion"]
    trials = first_with(scope, "rcts", "no_rcts", "randomised", "double_blind", "placebo")
    others = first_with(scope, "observational", "cohort", "case_control", "no_randomised")
    others = others or next((each for each in scope if "nonrandomized" in each.tokens), None)
    if trials:
        return Finding("mixed" if others else "rct", trials.support)
    if others:
        return Finding("mixed" if first_with(scope, "trials") else "observational", others.support)
    tag = tagged(publication, "randomized controlled trials as topic")
    return Finding("rct", {"tag": tag}) if tag else stated("trials", scope, "trials")


def _heterogeneity(findings: Sequence[Passage]) -> Finding | None:
    """The conclusion's verdict, or else the first one, which is on the main outcome."""
    for passage in sorted(findings, key=lambda each: each.part != "conclusion"):
        cues = passage.cues.keys()
        i2 = _i_squared(passage)
        if not cues.isdisjoint(("no_heterogeneous", "no_conflicting", "homogeneous")):
            return Finding("consistent", passage.support)
        if not cues.isdisjoint(("conflicting", "no_homogeneous")):
            return Finding("inconsistent", passage.support)
        if _splits_trials(passage):
            return Finding("inconsistent", passage.support)
        if i2 is not None:
            return Finding("inconsistent" if i2 > _HIGH_I2 else "consistent", passage.support)
        # "P for heterogeneity = 0.4" reports a test, not a verdict.
        if "heterogeneous" in cues and _TESTING.isdisjoint(passage.tokens):
            return Finding("inconsistent", passage.support)
    return None


def _splits_trials(passage: Passage) -> bool:
    """As in "five trials found a benefit and two found none"."""
    tallies = [
        number.value
        for number in passage.numbers
        if is_count(passage, number)
        and not _REPORTED.isdisjoint(passage.tokens[number.end : number.end + 2])
    ]
    sides = [_EFFECT & passage.cues.keys(), _NO_EFFECT & passage.cues.keys()]
    return len(tallies) > 1 and all(sides) and max(tallies) < AGREEING_SHARE * sum(tallies)


def _i_squared(passage: Passage) -> float | None:
    for number in passage.numbers:
        before = "".join(passage.words_before(number.start, 5))
        named = before.endswith(("i2=", "i2", "i(2)=", "i(2)", "isquared="))
        if named and passage.token(number.end) == "%":
            return number.value
    return None


def _quality(findings: Sequence[Passage]) -> Finding | None:
    """The conclusion's verdict, or else the one that the results give more often."""
    for part in ("conclusion", "results"):
        passages = [each for each in findings if each.part == part]
        poor = [p for p in passages if "poor_quality" in p.cues or "no_good_quality" in p.cues]
        if part == "conclusion":
            poor += [each for each in passages[:1] if "insufficient" in each.cues]
        good = [each for each in passages if _praises_all(each)]
        if len(good) > len(poor):
            return Finding("good", good[0].support)
        if poor:
            return Finding("poor", poor[0].support)
    return None


def _praises_all(passage: Passage) -> bool:
    """Unlike "three trials were of high quality", which leaves the others open."""
    if "good_quality" not in passage.cues or "wished" in passage.cues:
        return False
    at = passage.cues["good_quality"][0]
    counts_some = any(
        number.start == 0
        or (0 < at - number.start < 8 and counted_noun(passage, number, _STUDIES) is not None)
        for number in passage.numbers
    )
    whole = not _INCLUDED.isdisjoint(passage.tokens) or "all" in passage.tokens
    return _SUBSET.isdisjoint(passage.tokens) and (whole or not counts_some)
