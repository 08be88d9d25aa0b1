"""Invented references, each of which names its PMID, so that a row's can be told apart."""

BASE = 900000000
NAMES = ["Abend", "Brask", "Corvo", "Dunmow", "Elstree", "Farrow"]
REFERENCES = [
    f"{name} AB, Quill C. Velmarin trial {number}. Invented J. 2020;{number}(1):1-9. "
    f"PMID: {BASE + number}."
    for number, name in enumerate(NAMES, 1)
]
LIST = "References\n" + "".join(f"{at}. {text}\n" for at, text in enumerate(REFERENCES, 1))


def rows_of(items):
    return [
        (
            item.recommendation,
            item.claimed_grade,
            [one.pmid - BASE if one.pmid else one.text for one in item.citations],
        )
        for item in items
    ]
