"""Invented, labelled abstracts. No real article has these PMIDs, drugs or sentences."""

import csv
import io
import json
import random

from evgrade.sentences.abstracts import SplitDocument
from evgrade.sentences.sentence import LABELS

SECTIONS = (
    ("BACKGROUND", "Whether {drug} helps in {illness} is unknown.", ("background",)),
    ("DESIGN", "Randomised, double-blind, placebo-controlled trial.", ("study design",)),
    ("SETTING", "A university hospital and {n} general practices.", ("other",)),
    (
        "METHODS",
        "We gave {n} patients with {illness} oral {drug} 20 mg twice daily or placebo.",
        ("population", "intervention"),
    ),
    ("RESULTS", "Pain was significantly lower with {drug} (p = 0.03).", ("outcome",)),
)


def documents(count, first=900000001):
    made = []
    for pmid in range(first, first + count):
        choose = random.Random(pmid).choice
        words = {
            "drug": choose(["velmarin", "tospiride", "quenzolol"]),
            "illness": choose(["gout", "asthma", "migraine"]),
            "n": pmid % 1000 + 20,
        }
        lines = [
            line
            for heading, text, labels in SECTIONS
            for line in ((heading, ("other",)), (text.format(**words), labels))
        ]
        texts, labels = zip(*lines, strict=True)
        made.append(SplitDocument(pmid, texts, labels=labels))
    return made


def as_json_lines(given):
    return "".join(
        json.dumps(
            {
                "pmid": one.pmid,
                "sentences": [
                    {"text": text, "labels": labels}
                    for text, labels in zip(one.lines, one.labels, strict=True)
                ],
            }
        )
        + "\n"
        for one in given
    )


def as_task_table(given, separator=","):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, lineterminator="\n")
    writer.writerow(["Prediction", "Label", "Document", "Sentence", "Text"])
    writer.writerows(
        [int(label in labels), label, one.pmid, number, text]
        for one in given
        for number, (text, labels) in enumerate(zip(one.lines, one.labels, strict=True), 1)
        for label in LABELS
    )
    return table.getvalue()
