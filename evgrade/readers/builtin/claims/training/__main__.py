"""Rebuild the claim checker: `python -m evgrade.readers.builtin.claims.training DATA_FOLDER`."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from evgrade.readers.builtin.claims.checker import Checker
from evgrade.readers.builtin.claims.thesaurus import PACKAGED
from evgrade.readers.builtin.claims.training.base_model import BASE_MODEL, shrink_base
from evgrade.readers.builtin.claims.training.calibration import choose_cut_off
from evgrade.readers.builtin.claims.training.corpus import CALIBRATION_FOLD, TEST_FOLD, Corpus
from evgrade.readers.builtin.claims.training.export import export
from evgrade.readers.builtin.claims.training.fitting import Settings, fit
from evgrade.readers.builtin.claims.training.reading import read_corpus


def rebuild(corpus: Corpus, base_model: str, settings: Settings, folder: Path) -> None:
    """Train on three folds, and set the cut-off on a fourth. The fifth is left for scoring."""
    training = corpus.without({CALIBRATION_FOLD, TEST_FOLD})
    thesaurus = (PACKAGED / "thesaurus.txt").read_text(encoding="utf-8")
    words = [
        thesaurus.translate(str.maketrans("|=;", "   ")),
        *(f"{each.true} {each.shifted}" for each in training.written),
        *(each.true for each in training.reversible),
        *(each.claim for each in training.published),
    ]
    abstracts = [each.text for each in training.studies.values()]
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch)
        shrink_base(base_model, abstracts, " ".join(words), base)
        export(fit(training, base, settings), folder / "model.onnx")
        shutil.copy(base / "tokenizer.json", folder)
    _write_cut_off(folder, base_model, 0.0)
    _write_cut_off(folder, base_model, choose_cut_off(Checker(folder), corpus))


def _write_cut_off(folder: Path, base_model: str, cut_off: float) -> None:
    described = json.dumps({"base_model": base_model, "cut_off": cut_off})
    (folder / "model.json").write_text(described + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds claims/, sort/ and the rest")
    parser.add_argument("--base", default=BASE_MODEL, help="a DeBERTa-v3 entailment model")
    arguments = parser.parse_args()
    rebuild(read_corpus(arguments.data), arguments.base, Settings(), PACKAGED)


if __name__ == "__main__":
    main()
