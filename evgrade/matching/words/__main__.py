"""Rebuilds the packaged vocabulary."""

import argparse
from pathlib import Path

from evgrade.matching.words.training import learn, training_records
from evgrade.matching.words.vocabulary import PACKAGED

parser = argparse.ArgumentParser(prog="python -m evgrade.matching.words", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of corpora")
parser.add_argument("nlm_file", type=Path, help="NLM's pubmed21n1298.xml.gz")
arguments = parser.parse_args()

records = training_records(arguments.data, arguments.nlm_file)
vocabulary = learn(records)
vocabulary.save(PACKAGED)
print(
    f"{len(vocabulary.rows):,} terms and {len(vocabulary.long_forms):,} abbreviations "
    f"from {len(records):,} records are in {PACKAGED}"
)
