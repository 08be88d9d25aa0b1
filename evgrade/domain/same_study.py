"""Which records are versions of one paper, or reports of one trial or review."""

from collections.abc import Iterable, Sequence

from evgrade.domain.findings.appraisal import Appraisal

_PROSPERO = "CRD"  # how the numbers of the register of reviews begin


def superseded(studies: Iterable[Appraisal]) -> dict[int, int]:
    """Map the PMID of each study that has a later version among these to that version's."""
    by_pmid = {study.pmid: study for study in studies}
    links = []
    versions: dict[str, list[tuple[int, int]]] = {}
    for study in by_pmid.values():
        if study.updates or study.updated_by:
            links += [(old, study.pmid) for old in study.updates if old in by_pmid]
            links += [(study.pmid, new) for new in study.updated_by if new in by_pmid]
        if study.review_id:
            versions.setdefault(study.review_id, []).append((study.year or 0, study.pmid))
    links.sort(reverse=True)
    for dated in versions.values():
        *older, (_, newest) = sorted(dated)
        links += [(old, newest) for _, old in older]

    successors: dict[int, int] = {}
    for old, new in links:
        while new in successors:
            new = successors[new]
        if new != old:  # records that update each other must not both drop out
            successors.setdefault(old, new)
    return successors


def further_reports(studies: Sequence[Appraisal]) -> dict[int, int]:
    """Map the PMID of each further report of a registered trial or review to its first report's."""
    first_reports: dict[str, int] = {}
    further = {}
    for study in studies:
        # A review lists the numbers of other people's trials, and a trial may name a review's.
        is_review = study.design == "systematic_review"
        own = [n for n in study.registry_ids if n.startswith(_PROSPERO) == is_review]
        first = next((first_reports[n] for n in own if n in first_reports), study.pmid)
        if first != study.pmid:
            further[study.pmid] = first
        for number in own:
            first_reports.setdefault(number, first)
    return further


def trial_or_review(study: Appraisal) -> str:
    """The word for what a registered study reports."""
    return "review" if study.design == "systematic_review" else "trial"


def reviews_of_same_trials(reviews: Sequence[Appraisal]) -> dict[int, int]:
    """Map the PMID of each review that only repeats an earlier one's trials to that one's.

    It does if it names one of that one's registered trials, or counts the same studies and
    participants. One that points another way is no repeat: its dissent must still count.
    """
    first_reviews: dict[object, int] = {}
    repeats = {}
    for review in reviews:
        trials: list[object] = [n for n in review.registry_ids if not n.startswith(_PROSPERO)]
        if review.study_count and review.sample_size:
            trials.append((review.study_count, review.sample_size))
        keys = [(each, review.direction) for each in trials]
        if first := next(filter(None, map(first_reviews.get, keys)), None):
            repeats[review.pmid] = first
        else:
            first_reviews |= dict.fromkeys(keys, review.pmid)
    return repeats
