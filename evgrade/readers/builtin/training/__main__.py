"""Rebuild the packaged models: `python -m evgrade.readers.builtin.training DATA_FOLDER`."""

import argparse
from pathlib import Path

from evgrade.readers.builtin.linear_model import PACKAGED
from evgrade.readers.builtin.training.corpora import Corpora
from evgrade.readers.builtin.training.fitting import fit
from evgrade.readers.builtin.training.samples import FINDER_RECIPES


def main() -> None:
    names = [*FINDER_RECIPES, "phrases"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the labelled corpora")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    corpora = Corpora(arguments.data)
    for name in arguments.only:
        print(f"Training the finder of {name}", flush=True)
        if recipe := FINDER_RECIPES.get(name):
            fit(list(recipe.samples(corpora)), recipe.settings).save(PACKAGED / name)
        else:
            from evgrade.readers.builtin.training import phrases  # imports torch

            vectors = phrases.pretrain(corpora)
            network = phrases.fit_phrases(corpora.phrased, corpora.marked_outcomes, vectors)
            network.save(PACKAGED / name)


if __name__ == "__main__":
    main()
