"""Measure evgrade beside its peers and its release in one run: `make benchmark`."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness.installations import RELEASE_COMMIT
from benchmarks.rows import grading, scale, speed, tables, watches, web
from benchmarks.rows.bench import Bench

ROWS = {
    "import": speed.importing,
    "appraise": speed.appraising,
    "grade": grading.in_foreground,
    "svm": grading.beside_svm,
    "worded": grading.with_wording,
    "tables": tables.exporting,
    "million": grading.tenfold,
    "mix": grading.grade_mix,
    "one": speed.one_item,
    "match": speed.matching,
    "suggest": watches.suggesting,
    "suggest-long": watches.suggesting_for_many,
    "night": watches.night,
    "workers": grading.workers,
    "again": grading.once_more,
    "pages": web.slowest_pages,
    "reviewers": web.reviewers,
    "slow-requests": web.slow_requests,
}
ON_REQUEST = {"same": grading.same_results}
NOTES = {"database": scale.database, "limits": scale.limits, "files": scale.file_limits}
FEATURES = "features"  # a table of its own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*ROWS, *ON_REQUEST, *NOTES, FEATURES]
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(known)}")
    parser.add_argument("--corpus", type=Path, default=Path("../shared/data/sort"))
    parser.add_argument("--items", type=int, default=100_000, help="fewer, for a quick trial")
    parser.add_argument("--records", type=Path, help="a PubMed XML file to use in place of NLM's")
    parser.add_argument("--runs", type=int, default=3, help="of each bulk grading, for its median")
    parser.add_argument("--against", default=RELEASE_COMMIT, help="a commit in the release's place")
    parser.add_argument("--keep", type=Path, help="a folder whose databases serve later runs too")
    arguments = parser.parse_args()
    parts = arguments.parts or [*ROWS, *NOTES, FEATURES]
    if unknown := set(parts) - set(known):
        parser.error(f"there is no part {min(unknown)}")
    if (
        needy := {"svm", "same", "suggest", "night"} & set(parts)
    ) and not arguments.corpus.is_dir():
        parser.error(
            f"the part {min(needy)!r} needs the SORT corpus, and {arguments.corpus} is no "
            "folder. Run `make benchmark CORPUS=FOLDER`, or name other parts in ROWS."
        )

    if arguments.keep and (fresh := {"import", "appraise"} & set(parts)):
        parser.error(f"the part {min(fresh)!r} needs a new database, so leave out --keep")

    with ExitStack() as cleanup:
        folder = arguments.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        folder.chmod(0o711)  # under root, PostgreSQL runs as another account
        options = arguments.items, arguments.records, arguments.runs, arguments.against
        bench = Bench(folder.absolute(), arguments.corpus, cleanup, *options)
        _report(bench, parts)


def _report(bench: Bench, parts: list[str]) -> None:
    server = bench.ours.sql("SHOW server_version")[0]["server_version"].split()[0]
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, PostgreSQL {server}\n")
    known = ROWS | ON_REQUEST
    if known.keys() & parts:
        print("| Work | evgrade | Compared with | Ratio | Target |", "|---" * 5 + "|", sep="\n")
    for row in (row for part in parts if part in known for row in known[part](bench)):
        print("|", " | ".join(row), "|", flush=True)
    for notes in (NOTES[part] for part in parts if part in NOTES):
        print("", *(f"- {line}" for line in notes(bench)), sep="\n", flush=True)
    if FEATURES in parts:
        print(flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks.features", bench.records], check=True)


if __name__ == "__main__":
    main()
