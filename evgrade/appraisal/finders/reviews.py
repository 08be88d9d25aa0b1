"""What a systematic review included, and what it makes of those studies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from evgrade.appraisal.choosing import Description, classify, steps
from evgrade.appraisal.finders.tags import is_cochrane_review, tagged
from evgrade.appraisal.linear import Models, Terms
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.passages import Finding, Findings, Passage, first_with, stated
from evgrade.domain.findings import Heterogeneity, QuestionType, ReviewedDesign, ReviewQuality
from evgrade.pubmed.publication import Publication

REVIEWED = (*ReviewedDesign, None)
HETEROGENEITIES = (*Heterogeneity, None)
QUALITIES = (*ReviewQuality, None)
# Most reviews give no verdict, so a model that is left to itself seldom finds one.
_SILENCE_ODDS = {None: 0.3}
_HIGH_I2 = 50
_I2_NAMES = ("i2", "i(2", "isquared", "isquare", "i2statistic", "i2value", "i2index")
_STUDIES = word_set("studies trials trial study rcts rct cohorts designs design series")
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
_EFFECT = word_set("better less")
_NO_EFFECT = word_set("no_better no_differs same worse")
_SUBSET = word_set("only subanalysis sensitivity subgroup restricted few some")


def find_review(
    publication: Publication,
    passages: Sequence[Passage],
    question: QuestionType,
    study_count: int | None,
    models: Models,
) -> Findings:
    own = [each for each in passages if each.own]
    scope, verdicts = describe_scope(passages, question), describe_verdicts(passages)
    found = find_review_kind(publication, own)
    found["reviewed_design"] = classify(scope, models["reviewed_design"], REVIEWED)
    for name, classes, fewest in (
        ("heterogeneity", HETEROGENEITIES, 2),
        ("review_quality", QUALITIES, 1),
    ):
        if verdicts.passages and (study_count is None or study_count >= fewest):
            found[name] = classify(verdicts, models[name], classes, _SILENCE_ODDS)
    praise = [each for each in own if "good_quality" in each.cues]
    verdict, faint = found.get("review_quality"), praise and all(map(_praises_some, praise))
    if faint and verdict and verdict.value == ReviewQuality.GOOD:
        found["review_quality"] = Finding(None, {}, (ReviewQuality.GOOD,))
    return found


def find_review_kind(publication: Publication, own: Sequence[Passage]) -> Findings:
    found: Findings = {"meta_analysis": stated(True, own, "meta")}
    if tag := tagged(publication, "meta-analysis", "network meta-analysis"):
        found["meta_analysis"] = Finding(True, {"tag": tag})
    if is_cochrane_review(publication):
        found["cochrane"] = Finding(True, {"tag": publication.journal})
    return found


def describe_scope(passages: Sequence[Passage], question: QuestionType) -> Description:
    """Above all, the words before each mention of studies."""
    described = []
    tallies: Counter[str] = Counter()
    scope = [each for each in passages if each.own and each.part != "conclusion"]
    for passage in scope:
        terms = {*passage.stems, *(f"#{cue}:0" for cue in passage.cues)}
        tallies.update(passage.cues.keys())
        for at, word in enumerate(passage.tokens):
            if word in _STUDIES:
                tallies[word] += 1
                terms.update(f"#near:{stem}" for stem in passage.stems[max(at - 4, 0) : at + 1])
                terms.add(f"#pair:{' '.join(passage.stems[max(at - 1, 0) : at + 1])}")
        described.append((passage, terms))
    named = [
        bool(first_with(scope, *cues))
        for cues in (
            ("rcts", "no_rcts", "randomised"),
            ("quasi", "no_randomised", "no_rcts", "nonrandomised"),
            ("observational", "cohort", "case_control", "cross_sectional", "series"),
            ("trials", "double_blind", "placebo"),
        )
    ]
    overall = {f"##{question}", f"##named:{named}", f"##named:{named[:2]}", *steps(tallies)}
    overall.add(f"##named:{named[0]} {named[2]} {question == QuestionType.TREATMENT}")
    overall.update(f"#title:{cue}" for cue in passages[0].cues)
    overall.update(f"#title:{stem}" for stem in passages[0].stems)
    overall.update(f"#{cue} in {each.part}" for each in passages for cue in each.cues)
    overall.update(stem for each in passages for stem in each.stems)
    return Description(described, overall)


def describe_verdicts(passages: Sequence[Passage]) -> Description:
    """The methods say what would be looked for. Only what follows says what was found."""
    findings = [each for each in passages if _reports(each)]
    wishes = [each for each in passages if each.part == "conclusion" and not each.own]
    described = [(passage, _verdict_terms(passage)) for passage in findings]
    described += [
        (each, {f"#wished {t}" for t in (*each.cues, *_remarks(each))}) for each in wishes
    ]
    cues = Counter(cue for each in findings for cue in each.cues if _is_verdict(cue))
    overall = steps(cues, "##")
    if highs := [value >= _HIGH_I2 for each in findings for value in _i_squared(each)]:
        overall.update((f"##first I2:{highs[0]}", f"##most I2:{2 * sum(highs) >= len(highs)}"))
    # The conclusion's verdict, or else the first one, which is on the main outcome.
    ordered = sorted(findings, key=lambda each: each.part != "conclusion")
    for read in (_agreement, _quality):
        overall.update([f"###first {verdict}" for verdict in map(read, ordered) if verdict][:1])
    return Description(described, overall)


def _reports(passage: Passage) -> bool:
    untitled = passage.part == "methods" and not passage.heading
    return passage.own and (untitled or passage.part in ("results", "conclusion"))


def _remarks(passage: Passage) -> Iterator[str]:
    """A subject and a judgement close together, in whatever words and order."""
    found = [(at, _REMARKS[stem]) for at, stem in enumerate(passage.stems) if stem in _REMARKS]
    for (at, one), (later, other) in combinations(found, 2):
        if later - at <= _REMARK_REACH and one.isupper() != other.isupper():
            yield " ".join(sorted((one, other)))


def _verdict_terms(passage: Passage) -> Terms:
    concludes = passage.part == "conclusion"
    terms = {*passage.stems, *map(" ".join, pairwise(passage.stems))}
    terms.update(f"#{cue} {concludes}" for cue in passage.cues)
    terms.update(f"##{cue} {concludes}" for cue in passage.cues if _is_verdict(cue))
    terms.update(f"##{verdict}" for verdict in (_agreement(passage), _quality(passage)) if verdict)
    terms.update(
        f"{mark}{remark}" for remark in _remarks(passage) for mark in ("##", f"#{concludes}")
    )
    if concludes:
        terms.update(f"concludes:{stem}" for stem in passage.stems)
    return terms


def _is_verdict(cue: str) -> bool:
    return cue.removeprefix("no_") in _VERDICTS


def _agreement(passage: Passage) -> Heterogeneity | None:
    cues = passage.cues.keys()
    for value in _i_squared(passage):
        return Heterogeneity.INCONSISTENT if value >= _HIGH_I2 else Heterogeneity.CONSISTENT
    if not cues.isdisjoint(("no_heterogeneous", "no_conflicting", "homogeneous")):
        return Heterogeneity.CONSISTENT
    if not cues.isdisjoint(("conflicting", "no_homogeneous")) or _splits_trials(passage):
        return Heterogeneity.INCONSISTENT
    if "heterogeneous" not in cues:
        return None
    at = passage.cues["heterogeneous"][0]
    for value, start, _ in passage.numbers:  # "P for heterogeneity = 0.4"
        if 0 < start - at < 5 and value < 1 and "p" in passage.tokens[max(at - 3, 0) : start]:
            return Heterogeneity.INCONSISTENT if value < 0.1 else Heterogeneity.CONSISTENT
    tested = not {"test", "tests", "tested", "explored", "assessed"}.isdisjoint(passage.tokens)
    return None if tested else Heterogeneity.INCONSISTENT


def _splits_trials(passage: Passage) -> bool:
    """As in "five trials found a benefit and two found none"."""
    tallies = sum(
        not _REPORTED.isdisjoint(passage.tokens[number.end : number.end + 2])
        for number in passage.numbers
    )
    return tallies > 1 and all(side & passage.cues.keys() for side in (_EFFECT, _NO_EFFECT))


def _i_squared(passage: Passage) -> Iterator[float]:
    if "i2" in passage.tokens or "i" in passage.tokens:
        for number in passage.numbers:
            before = "".join(passage.words_before(number.start, 5)).rstrip("=:,<>)")
            if before.removesuffix("of").removesuffix("was").endswith(_I2_NAMES):
                yield (
                    100 * number.value
                    if 0 < number.value < 1 and passage.token(number.end) != "%"
                    else number.value
                )


def _quality(passage: Passage) -> ReviewQuality | None:
    if "poor_quality" in passage.cues or "no_good_quality" in passage.cues:
        return ReviewQuality.POOR
    if "good_quality" not in passage.cues or not _SUBSET.isdisjoint(passage.tokens):
        return None
    return None if _praises_some(passage) else ReviewQuality.GOOD


def _praises_some(passage: Passage) -> bool:
    """As in "three trials were of high quality", which leaves the others open."""
    at = passage.cues["good_quality"][0]
    some = any(n.start < at and passage.token(n.end) in _STUDIES for n in passage.numbers)
    return some and "all" not in passage.tokens
