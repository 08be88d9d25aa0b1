"""Finds a review's own verdicts: whether its studies agree, and how good they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from msgspec.structs import astuple

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Certainty, Heterogeneity, ReviewQuality
from evgrade.readers.builtin.classification import (
    BatchFeatures,
    Classified,
    RecordFeatures,
    count_features,
)
from evgrade.readers.builtin.finders.certainty import certainty_in
from evgrade.readers.builtin.linear_model import Models, Terms
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage

HETEROGENEITIES = (*Heterogeneity, None)
QUALITIES = (*ReviewQuality, None)
# Most reviews give no verdict, so a model that is left to itself seldom finds one.
_SILENCE_ODDS = {None: 0.15}
_HIGH_I2 = 50
_I2_NAMES = ("i2", "i(2", "isquared", "isquare", "i2statistic", "i2value", "i2index")
STUDIES = word_set("studies trials trial study rcts rct cohorts designs design series")
_VERDICTS = word_set("heterogeneous conflicting homogeneous poor_quality good_quality insufficient")
# By stem. Subjects are in capitals, and judgements are not.
_REMARKS = {
    stem: kind
    for kind, stems in {
        "QUALITY": "quality certain grade rigor rigour rigorou methodo",
        "BIAS": "bias biases",
        "EVIDENCE": "evidenc data literat",
        "STUDIES": "studies trials rcts design designs",
        "SAMPLE": "sample samples power powered",
        "RESULTS": "results finding estimat effects effect associa",
        "HETEROGENEITY": "heterog i2",
        "low": "poor low weak poorly inadequ subopti lack lacked lacking minimal little",
        "limited": "limited limitat limit limits flaws flawed concern shortco weaknes caution",
        "few": "small few scarce sparse paucity insuffi",
        "high": "high good moderat strong robust adequat substan conside signifi",
        "varied": "varied vary varies variabl variati inconsi conflic mixed contrad discrep",
        "alike": "consist homogen uniform all every",
    }.items()
    for stem in stems.split()
}
_REMARK_REACH = 7
_REPORTED = word_set("found showed reported demonstrated suggested favored favoured")
_EFFECT = word_set("better less more differs")
_NO_EFFECT = word_set("no_better no_less no_more no_differs same worse")
_SUBSET = word_set("only subanalysis sensitivity subgroup restricted few some should care none")
_COPULAS = word_set("was were is are")
_SLIGHT = word_set("low minimal small negligible absent not nonsignificant insignificant")
_SOUND = word_set("high good moderate excellent acceptable satisfactory adequate")
_UNSOUND = word_set("low poor limited weak variable unsatisfactory suboptimal inadequate")
_OUTCOMES = word_set("results result findings effect effects estimates studies trials")
_FEW_STUDIES = (1, 3, 6)


def find_verdicts(
    reviews: Sequence[Sequence[Passage]], study_counts: Sequence[int | None], models: Models
) -> Iterator[Findings]:
    """Find each review's heterogeneity and its rating of its studies."""
    described = BatchFeatures.of(list(map(describe_verdicts, reviews, study_counts)))
    qualities = Classified(described, models["review_quality"], QUALITIES)
    agreements = Classified(described, models["heterogeneity"], HETEROGENEITIES)
    for at, study_count in enumerate(study_counts):
        if not described.passages[at] or study_count == 0:
            yield {}
        else:
            guessed = (each.finding(at, _SILENCE_ODDS) for each in (qualities, agreements))
            yield _checked_verdicts(reviews[at], study_count, *guessed)


def _checked_verdicts(
    passages: Sequence[Passage], study_count: int | None, quality: Finding, agreement: Finding
) -> Findings:
    """Hold the models' verdicts against the review's words. A stated I² comes first."""
    reporting = [each for each in passages if _reports_results(each)]
    praise = [each for each in reporting if "good_quality" in each.cues]
    if quality.value == ReviewQuality.GOOD and praise and all(map(_praises_some, praise)):
        quality = Finding(None, WHOLE_RECORD, (ReviewQuality.GOOD,))
    if study_count == 1:
        return {"review_quality": quality}
    # The first I² is on the main outcome. Where most of the others bear it out, that settles it.
    stated = [Finding(value, each.source) for each in reporting for value in i_squared_in(each)]
    highs = [each.value >= _HIGH_I2 for each in stated]
    if highs and 2 * highs.count(highs[0]) > len(highs):
        value = Heterogeneity.INCONSISTENT if highs[0] else Heterogeneity.CONSISTENT
        agreement = Finding(value, stated[0].source)
    first = next((each for each in stated if each.value <= 100), None)
    return {"review_quality": quality, "heterogeneity": agreement, "i_squared": first}


def describe_verdicts(passages: Sequence[Passage], study_count: int | None) -> RecordFeatures:
    """Describe a review's results and conclusions to the heterogeneity and quality models."""
    findings = [each for each in passages if _reports_results(each)]
    wishes = [each for each in passages if each.part == "conclusion" and not each.own]
    described = [(passage, _verdict_terms(passage)) for passage in findings]
    described += [
        (each, {f"#wished {t}" for t in (*each.cues, *_remarks(each))}) for each in wishes
    ]
    cues = Counter(cue for each in findings for cue in each.cues if _is_verdict(cue))
    overall = count_features(cues, "##")
    if highs := [value >= _HIGH_I2 for each in findings for value in i_squared_in(each)]:
        overall.update((f"##first I2:{highs[0]}", f"##most I2:{2 * sum(highs) >= len(highs)}"))
    # The conclusion's verdict, or else the first one, which is on the main outcome.
    ordered = sorted(findings, key=lambda each: each.part != "conclusion")
    for read in (_stated_heterogeneity, _stated_quality):
        overall.update([f"###first {verdict}" for verdict in map(read, ordered) if verdict][:1])
    rated = (certainty_in(each) for each in findings if "evidence" in each.tokens)
    strong = [each in (Certainty.HIGH, Certainty.MODERATE) for each in rated if each]
    overall.update(f"###first rating:{each}" for each in strong[:1])
    overall.update(f"##at most {few}" for few in _FEW_STUDIES if 0 < (study_count or 0) <= few)
    sides = {
        side for each in findings if _count_study_tallies(each) for side in _effect_sides(each)
    }
    overall.add(f"##studies found:{sorted(sides)}")
    overall.add(f"##pooled:{any('meta' in each.cues for each in passages)}")
    return RecordFeatures(described, overall)


def _reports_results(passage: Passage) -> bool:
    untitled = passage.part == "methods" and not passage.heading
    return passage.own and (untitled or passage.part in ("results", "conclusion"))


def _remarks(passage: Passage) -> Iterator[str]:
    """List pairs of a subject and a judgement that stand close together, such as "QUALITY low"."""
    if "no_poor_quality" in passage.cues:
        return
    found = [
        (at, _REMARKS[stem])
        for at, stem in enumerate(passage.stems)
        if stem in _REMARKS and passage.tokens[at : at + 3] != ["quality", "of", "life"]
    ]
    for (at, one), (later, other) in combinations(found, 2):
        if later - at <= _REMARK_REACH and one.isupper() != other.isupper():
            yield " ".join(sorted((one, other)))


def _verdict_terms(passage: Passage) -> Terms:
    """Describe one sentence's words, cues and stated verdicts."""
    concludes = passage.part == "conclusion"
    terms = {*passage.stems, *map(" ".join, pairwise(passage.stems))}
    terms.update(f"#{cue} {concludes}" for cue in passage.cues)
    terms.update(f"##{cue} {concludes}" for cue in passage.cues if _is_verdict(cue))
    terms.update(
        f"##{verdict}"
        for verdict in (_stated_heterogeneity(passage), _stated_quality(passage))
        if verdict
    )
    terms.update(
        f"{mark}{remark}" for remark in _remarks(passage) for mark in ("##", f"#{concludes}")
    )
    terms.update(f"##{share}" for share in _study_share_terms(passage))
    if concludes:
        terms.update(f"concludes:{stem}" for stem in passage.stems)
    return terms


def _is_verdict(cue: str) -> bool:
    return cue.removeprefix("no_") in _VERDICTS


def _stated_heterogeneity(passage: Passage) -> Heterogeneity | None:
    """Read by rule whether a sentence calls the results consistent or inconsistent."""
    cues = passage.cues.keys()
    for value in i_squared_in(passage):
        return Heterogeneity.INCONSISTENT if value >= _HIGH_I2 else Heterogeneity.CONSISTENT
    if not cues.isdisjoint(("no_heterogeneous", "no_conflicting", "homogeneous")):
        return Heterogeneity.CONSISTENT
    for at in passage.cues.get("heterogeneous", ())[:1]:
        if _SLIGHT & _predicate_words(passage, at) or {"no", "without"} & {
            *passage.words_before(at, 5)
        }:
            return Heterogeneity.CONSISTENT
    if not cues.isdisjoint(("conflicting", "no_homogeneous")) or _splits_trials(passage):
        return Heterogeneity.INCONSISTENT
    if "heterogeneous" not in cues:
        return None
    at = passage.cues["heterogeneous"][0]
    for value, start, _ in map(astuple, passage.numbers):  # "P for heterogeneity = 0.4"
        if 0 < start - at < 5 and value < 1 and "p" in passage.tokens[max(at - 3, 0) : start]:
            return Heterogeneity.INCONSISTENT if value < 0.1 else Heterogeneity.CONSISTENT
    tested = not {"test", "tests", "tested", "explored", "assessed"}.isdisjoint(passage.tokens)
    # "Heterogeneity in the doses used" is not of the results.
    of_methods = passage.token(at + 1) in ("in", "of") and _OUTCOMES.isdisjoint(
        passage.tokens[at + 2 : at + 6]
    )
    return None if tested or of_methods else Heterogeneity.INCONSISTENT


def _predicate_words(passage: Passage, at: int) -> set[str]:
    """Return the words after a subject's verb: "generally high" in "quality was generally high"."""
    ahead = passage.tokens[at + 1 : at + 11]
    verb = next((at + 1 + n for n, word in enumerate(ahead) if word in _COPULAS), None)
    return set(passage.tokens[verb + 1 : verb + 4]) if verb else set()


def _study_share_terms(passage: Passage) -> Iterator[str]:
    """Describe how many of the studies a sentence speaks of: some, most or all."""
    tokens = passage.tokens
    if STUDIES.isdisjoint(tokens) or not (_effect_sides(passage) or _REPORTED.intersection(tokens)):
        return
    for part, whole in pairwise(passage.numbers):
        counts = not STUDIES.isdisjoint(tokens[whole.end : whole.end + 4])
        if counts and "of" in tokens[part.end : whole.start][:2] and 0 < part.value <= whole.value:
            yield "most found" if part.value > 0.75 * whole.value else "some found"
    for word, share in (("all", "all"), ("each", "all"), ("most", "most"), ("majority", "most")):
        if word in tokens and not STUDIES.isdisjoint(tokens[tokens.index(word) :][:6]):
            yield f"{share} found"


def _count_study_tallies(passage: Passage) -> int:
    """Count the phrases like "five trials found"."""
    return sum(
        not _REPORTED.isdisjoint(passage.tokens[number.end : number.end + 3])
        for number in passage.numbers
    )


def _effect_sides(passage: Passage) -> set[bool]:
    """Return True among the values if the passage tells of an effect, and False if of none."""
    return {side is _EFFECT for side in (_EFFECT, _NO_EFFECT) if side & passage.cues.keys()}


def _splits_trials(passage: Passage) -> bool:
    """Whether it sets trials against each other: "five found a benefit and two found none"."""
    return _count_study_tallies(passage) > 1 and len(_effect_sides(passage)) > 1


def i_squared_in(passage: Passage) -> Iterator[float]:
    """List the I² values in a passage, in per cent."""
    if "i2" in passage.tokens or "i" in passage.tokens:
        for number in passage.numbers:
            before = "".join(passage.words_before(number.start, 5)).rstrip("=:,<>)")
            if before.removesuffix("of").removesuffix("was").endswith(_I2_NAMES):
                yield (
                    round(100 * number.value, 2)
                    if 0 < number.value < 1 and passage.token(number.end) != "%"
                    else number.value
                )


def _stated_quality(passage: Passage) -> ReviewQuality | None:
    """Read by rule whether a sentence rates the studies good or poor."""
    if "poor_quality" in passage.cues or "no_good_quality" in passage.cues:
        return ReviewQuality.POOR
    for at, word in enumerate(passage.tokens):
        if word in ("quality", "bias") and passage.token(at + 2) != "life":
            said = _predicate_words(passage, at)
            if bool(said & _SOUND) != bool(said & _UNSOUND) and "not" not in said:
                is_good = bool(said & _SOUND) == (word == "quality")
                return ReviewQuality.GOOD if is_good else ReviewQuality.POOR
    if "good_quality" not in passage.cues or not _SUBSET.isdisjoint(passage.tokens):
        return None
    return None if _praises_some(passage) else ReviewQuality.GOOD


def _praises_some(passage: Passage) -> bool:
    """Whether only some studies are rated good: "three trials were of high quality"."""
    at = passage.cues["good_quality"][0]
    some = any(n.start < at and passage.token(n.end) in STUDIES for n in passage.numbers)
    return some and "all" not in passage.tokens
