"""Time every feature through each interface, on a small input and a large one."""

import argparse
import logging
import os
import time
from pathlib import Path

from benchmarks.features.catalogue import Call, Feature, features
from benchmarks.features.inputs import Inputs
from benchmarks.features.interfaces import Interfaces
from benchmarks.harness.web_process import running, site_of, temporary_installation

_HEADER = """\
| Feature | Small / large | Command | Python | API | Pages |
|---|---|---|---|---|---|"""
_NOTE = """
Seconds, once each. A command's include its start; the other three are already running.
\\* The pages are timed up to the preview. Guidelines' claims are not checked."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="a PubMed XML file with 5,000 abstracts or more")
    parser.add_argument("names", nargs="*", help="only the features whose names have these words")
    arguments = parser.parse_args()
    logging.getLogger("evgrade").setLevel(logging.ERROR)
    with temporary_installation() as (installation, folder):
        os.environ.clear()  # Python's functions must find this installation, and no other
        os.environ.update(installation.environment)
        installation.evgrade("nightly")  # now, or the scheduler would start it during the timings
        with running(installation, "serve") as served, site_of(installation) as site:
            site.url = served.address
            inputs = Inputs(folder, arguments.records)
            via = Interfaces(installation, site.api("editor"), site.client("editor"), inputs)
            print(_HEADER, flush=True)
            for feature in features(via):
                if any(word.lower() in feature.name.lower() for word in arguments.names or [""]):
                    print("|", " | ".join(_row(feature)), "|", flush=True)
    print(_NOTE)


def _row(feature: Feature) -> list[str]:
    calls = feature.command, feature.python, feature.api, feature.pages
    for call in filter(None, calls[1:]):  # a process that stays up loads its code and models once
        _seconds(feature, call, feature.sizes[0])
    cells = (
        " / ".join(f"{_seconds(feature, call, size):.2f}" for size in feature.sizes) if call else ""
        for call in calls
    )
    return [feature.name, "{:,} / {:,} ".format(*feature.sizes) + feature.unit, *cells]


def _seconds(feature: Feature, call: Call, size: int) -> float:
    given = feature.prepare(size)
    started = time.perf_counter()
    call(given)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
