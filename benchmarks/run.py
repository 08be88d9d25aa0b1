"""Measure evgrade beside its peers in one run: `make benchmark`."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import scale, speed
from benchmarks.bench import Bench
from benchmarks.timing import EVGRADE, measure

ROWS = {
    "import": speed.importing,
    "appraise": speed.appraising,
    "grade": speed.grading,
    "one": speed.one_item,
    "workers": speed.workers,
    "million": speed.million,
}
NOTES = {"database": scale.database, "limits": scale.limits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join([*ROWS, *NOTES])}")
    parser.add_argument("--corpus", type=Path, default=Path("../shared/data/sort"))
    arguments = parser.parse_args()
    parts = arguments.parts or [*ROWS, *NOTES]
    if unknown := set(parts) - {*ROWS, *NOTES}:
        parser.error(f"there is no part {min(unknown)}")
    if "grade" in parts and not arguments.corpus.is_dir():
        parser.error(
            f"the part 'grade' trains its peer on the SORT corpus, and {arguments.corpus} is no "
            "folder. Run `make benchmark CORPUS=FOLDER`, or name other parts in ROWS."
        )

    for name in [name for name in os.environ if name.startswith("EVGRADE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EVGRADE_HOME=folder, OPENBLAS_NUM_THREADS="1")
        os.environ["EVGRADE_ENTREZ_URL"] = "http://127.0.0.1:9"  # nothing here may ask NCBI
        try:
            _report(Bench(Path(folder), arguments.corpus), parts)
        finally:
            measure(*EVGRADE, "db", "stop")


def _report(bench: Bench, parts: list[str]) -> None:
    server = bench.sql("SHOW server_version")[0]["server_version"].split()[0]
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, PostgreSQL {server}\n")
    print("| Work | evgrade | Compared with | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for row in (ROWS[part] for part in parts if part in ROWS):
        print("|", " | ".join(row(bench)), "|", flush=True)
    for notes in (NOTES[part] for part in parts if part in NOTES):
        print("", *(f"- {line}" for line in notes(bench)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
