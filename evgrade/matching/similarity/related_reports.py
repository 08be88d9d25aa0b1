"""Records that are another version or report of a cited study."""

from collections.abc import Sequence

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.same_study import further_reports, superseded
from evgrade.pubmed.publication import Publication

COCHRANE_DOI = "10.1002/14651858."


def version_keys(record: Publication) -> set[int | str]:
    """Make the keys that two versions of a review share, which show before either is appraised."""
    links = (link.pmid for link in record.corrections if link.kind in ("UpdateOf", "UpdateIn"))
    keys: set[int | str] = {record.pmid, *filter(None, links)}
    if record.doi and record.doi.startswith(COCHRANE_DOI):
        keys.add(record.doi.partition(".pub")[0])
    return keys


def updated_study(study: Appraisal, cited: Sequence[Appraisal]) -> int | None:
    """Find the cited review, if any, of which this is a version newer than all that are cited."""
    versions = [each for each in cited if _supersedes(study, each)]
    if not versions or is_outdated(study, cited):
        return None
    return max(versions, key=_publication_order).pmid


def newer_versions(studies: Sequence[Appraisal], cited: Sequence[Appraisal]) -> dict[int, int]:
    """Map each study that updates a cited review, even by way of another, to that review's PMID."""
    known, origins = list(cited), dict[int, int]()
    for study in sorted(studies, key=_publication_order):
        if old := updated_study(study, known):
            origins[study.pmid] = origins.get(old, old)
            known.append(study)
    return origins


def is_outdated(study: Appraisal, cited: Sequence[Appraisal]) -> bool:
    """Whether a newer version of a study is cited."""
    return any(_supersedes(each, study) for each in cited)


def same_trial(study: Appraisal, cited: Sequence[Appraisal]) -> int | None:
    """Find the cited report, if any, of the same registered trial or review."""
    return further_reports([*cited, study]).get(study.pmid) if study.registry_ids else None


def _supersedes(new: Appraisal, old: Appraisal) -> bool:
    return superseded((new, old)).get(old.pmid) == new.pmid


def _publication_order(study: Appraisal) -> tuple[int, int]:
    return study.year or 0, study.pmid
