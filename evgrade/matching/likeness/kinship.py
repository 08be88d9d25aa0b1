"""Records that are another version or report of a cited study."""

from collections.abc import Sequence

from evgrade.domain.findings.appraisal import Appraisal, Design
from evgrade.pubmed.publication import Publication

COCHRANE_DOI = "10.1002/14651858."


def version_keys(record: Publication) -> set[int | str]:
    """Two versions of a review share one of these, which shows before either is appraised."""
    links = (link.pmid for link in record.corrections if link.kind in ("UpdateOf", "UpdateIn"))
    keys: set[int | str] = {record.pmid, *filter(None, links)}
    if record.doi and record.doi.startswith(COCHRANE_DOI):
        keys.add(record.doi.partition(".pub")[0])
    return keys


def updated_study(study: Appraisal, cited: Sequence[Appraisal]) -> int | None:
    """The cited review, if any, of which this is a version newer than all that are cited."""
    versions = [each for each in cited if _is_same_review(study, each)]
    if not versions or any(_supersedes(each, study) for each in versions):
        return None
    return max(versions, key=_age).pmid


def newer_versions(studies: Sequence[Appraisal], cited: Sequence[Appraisal]) -> dict[int, int]:
    """By PMID, the cited review that each updates, be it by way of another of these studies."""
    known, origins = list(cited), dict[int, int]()
    for study in sorted(studies, key=_age):
        if old := updated_study(study, known):
            origins[study.pmid] = origins.get(old, old)
            known.append(study)
    return origins


def is_outdated(study: Appraisal, cited: Sequence[Appraisal]) -> bool:
    """Whether a newer version of it is cited."""
    return any(_is_same_review(study, each) and _supersedes(each, study) for each in cited)


def same_trial(study: Appraisal, cited: Sequence[Appraisal]) -> int | None:
    """The cited report, if any, of the same registered trial. Reviews list others' numbers."""
    if study.design == Design.SYSTEMATIC_REVIEW:
        return None
    numbers = set(study.registry_ids)
    reports = (each for each in cited if each.design != Design.SYSTEMATIC_REVIEW)
    return next((each.pmid for each in reports if numbers.intersection(each.registry_ids)), None)


def _is_same_review(one: Appraisal, other: Appraisal) -> bool:
    linked = _links_as_update(one, other) or _links_as_update(other, one)
    return linked or (one.review_id is not None and one.review_id == other.review_id)


def _supersedes(new: Appraisal, old: Appraisal) -> bool:
    if _links_as_update(new, old) != _links_as_update(old, new):
        return _links_as_update(new, old)
    return _age(new) > _age(old)


def _links_as_update(new: Appraisal, old: Appraisal) -> bool:
    return old.pmid in new.updates or new.pmid in old.updated_by


def _age(study: Appraisal) -> tuple[int, int]:
    return study.year or 0, study.pmid
