"""Rebuild the packaged models: `python -m evgrade.readers.builtin.training DATA_FOLDER`."""

import argparse
from pathlib import Path

from evgrade.readers.builtin.linear_model import PACKAGED
from evgrade.readers.builtin.training.corpora import Corpora
from evgrade.readers.builtin.training.fitting import fit
from evgrade.readers.builtin.training.samples import FINDER_RECIPES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    corpora = Corpora(parser.parse_args().data)
    for name, recipe in FINDER_RECIPES.items():
        print(f"Training the finder of {name}", flush=True)
        fit(list(recipe.samples(corpora)), recipe.settings).save(PACKAGED / name)


if __name__ == "__main__":
    main()
