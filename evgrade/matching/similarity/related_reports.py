"""Records that are another version or report of a cited study."""

from collections.abc import Iterable, Iterator, Sequence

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


class CitedStudies:
    """An item's studies, indexed so that another is compared only with those it may relate to."""

    def __init__(self, studies: Iterable[Appraisal]) -> None:
        self._studies: list[Appraisal] = []
        self._by_link: dict[int | str, list[Appraisal]] = {}
        self._registry_ids: set[str] = set()
        for study in studies:
            self.add(study)

    def add(self, study: Appraisal) -> None:
        self._studies.append(study)
        self._registry_ids.update(study.registry_ids)
        for link in _links(study):
            self._by_link.setdefault(link, []).append(study)

    def updated_by(self, study: Appraisal) -> int | None:
        """Find the cited review, if any, of which this is a version newer than all cited ones."""
        versions = [each for each in self._linked(study) if _supersedes(study, each)]
        if not versions or self.supersede(study):
            return None
        return max(versions, key=_publication_order).pmid

    def supersede(self, study: Appraisal) -> bool:
        """Whether a newer version of a study is cited."""
        return any(_supersedes(each, study) for each in self._linked(study))

    def same_trial_as(self, study: Appraisal) -> int | None:
        """Find the cited report, if any, of the same registered trial or review."""
        if self._registry_ids.isdisjoint(study.registry_ids):
            return None
        return further_reports([*self._studies, study]).get(study.pmid)

    def _linked(self, study: Appraisal) -> Iterator[Appraisal]:
        return (each for link in _links(study) for each in self._by_link.get(link, ()))


def newer_versions(studies: Sequence[Appraisal], cited: Sequence[Appraisal]) -> dict[int, int]:
    """Map each study that updates a cited review, even by way of another, to that review's PMID."""
    known, origins = CitedStudies(cited), dict[int, int]()
    for study in sorted(studies, key=_publication_order):
        if old := known.updated_by(study):
            origins[study.pmid] = origins.get(old, old)
            known.add(study)
    return origins


def _links(study: Appraisal) -> tuple[int | str, ...]:
    """List the PMIDs and the review's number, of which two versions share at least one."""
    return study.pmid, *study.updates, *study.updated_by, *filter(None, [study.review_id])


def _supersedes(new: Appraisal, old: Appraisal) -> bool:
    return superseded((new, old)).get(old.pmid) == new.pmid


def _publication_order(study: Appraisal) -> tuple[int, int]:
    return study.year or 0, study.pmid
