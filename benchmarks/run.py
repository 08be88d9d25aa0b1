"""Measure evgrade beside its peers and its release in one run: `make benchmark`."""

import argparse
import os
import platform
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.rows import grading, scale, speed, watches, web
from benchmarks.rows.bench import Bench

ROWS = {
    "import": speed.importing,
    "appraise": speed.appraising,
    "grade": grading.in_foreground,
    "million": grading.tenfold,
    "mix": grading.grade_mix,
    "one": speed.one_item,
    "match": speed.matching,
    "suggest": watches.suggesting,
    "suggest-long": watches.suggesting_for_many,
    "night": watches.night,
    "workers": grading.workers,
    "pages": web.slowest_pages,
    "reviewers": web.reviewers,
}
NOTES = {"database": scale.database, "limits": scale.limits, "files": scale.file_limits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join([*ROWS, *NOTES])}")
    parser.add_argument("--corpus", type=Path, default=Path("../shared/data/sort"))
    parser.add_argument("--items", type=int, default=100_000, help="fewer, for a quick trial")
    parser.add_argument("--records", type=Path, help="a PubMed XML file to use in place of NLM's")
    arguments = parser.parse_args()
    parts = arguments.parts or [*ROWS, *NOTES]
    if unknown := set(parts) - {*ROWS, *NOTES}:
        parser.error(f"there is no part {min(unknown)}")
    if (needy := {"grade", "suggest", "night"} & set(parts)) and not arguments.corpus.is_dir():
        parser.error(
            f"the part {min(needy)!r} needs the SORT corpus, and {arguments.corpus} is no "
            "folder. Run `make benchmark CORPUS=FOLDER`, or name other parts in ROWS."
        )

    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        Path(folder).chmod(0o711)  # under root, PostgreSQL runs as another account
        bench = Bench(Path(folder), arguments.corpus, cleanup, arguments.items, arguments.records)
        _report(bench, parts)


def _report(bench: Bench, parts: list[str]) -> None:
    server = bench.ours.sql("SHOW server_version")[0]["server_version"].split()[0]
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, PostgreSQL {server}\n")
    print("| Work | evgrade | Compared with | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for row in (row for part in parts if part in ROWS for row in ROWS[part](bench)):
        print("|", " | ".join(row), "|", flush=True)
    for notes in (NOTES[part] for part in parts if part in NOTES):
        print("", *(f"- {line}" for line in notes(bench)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
