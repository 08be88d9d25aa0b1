"""Findings on the annotated records by models that never saw them."""

import tempfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.readers.builtin.linear_model import Models, load_models
from evgrade.readers.builtin.reader import appraise_passages
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord
from evgrade.readers.builtin.training.fitting import fit
from evgrade.readers.builtin.training.samples import FINDER_RECIPES
from evgrade.scales.sort.levels import with_level

FOLDS = 5


def fold_of(record: LabelledRecord) -> int:
    return zlib.crc32(record.group.encode()) % FOLDS


def trained_folds(corpora: Corpora, cache: Path | None = None) -> list[Models]:
    """For each fold, models that were trained without it. Those in `cache` are reused."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = cache or Path(scratch)
        if missing := [
            name for name in FINDER_RECIPES if not (folder / str(FOLDS - 1) / name).exists()
        ]:
            _train(corpora, folder, missing)
        return load_folds(folder)


def _train(corpora: Corpora, folder: Path, names: Iterable[str]) -> None:
    scored = (
        *corpora.model_labelled,
        *corpora.study_types,
        *corpora.sized_trials,
        *corpora.trial_results,
        *corpora.review_claims,
        *corpora.result_sentences,
    )
    # By PMID, since a record can be in several corpora.
    unseen = [{r.publication.pmid for r in scored if fold_of(r) == fold} for fold in range(FOLDS)]
    for name in names:
        samples = list(FINDER_RECIPES[name].samples(corpora))
        for fold, pmids in enumerate(unseen):
            seen = [sample for sample in samples if sample.record not in pmids]
            fit(seen, FINDER_RECIPES[name].settings).save(folder / str(fold) / name)


def load_folds(folder: Path) -> list[Models]:
    return [load_models(folder / str(fold)) for fold in range(FOLDS)]


def appraise_unseen(
    records: Iterable[LabelledRecord], folds: Sequence[Models], *, tags: bool = True
) -> list[Appraisal]:
    return [
        with_level(
            appraise_passages(
                record.publication if tags else record.publication.without_tags(),
                record.passages,
                folds[fold_of(record)],
            )
        )
        for record in records
    ]
