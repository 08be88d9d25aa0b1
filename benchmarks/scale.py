"""The database with a million predictions in it, and input that is past the limits."""

import gzip
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks.bench import Bench
from benchmarks.timing import measure

_ALL_OF_PUBMED = 40_000_000


def database(bench: Bench) -> Iterator[str]:
    _ = bench.graded_tenfold
    lookup = _plan(bench, "SELECT * FROM reporting.current_grades WHERE item_id = 'item-765432'")
    scanned = _scanned(lookup["Plan"]) & {"items", "predictions", "job_items", "item_revisions"}
    how = f"SCANNING {', '.join(sorted(scanned))}" if scanned else "by index"
    yield f"One item in reporting.current_grades: {lookup['Execution Time']:.2f} ms, {how}"
    record = _bytes_each(bench, "publications", "publication_revisions", "publication_details")
    analysis = _bytes_each(bench, "analyses", "feature_vectors")
    yield f"A publication: {record:,.0f} bytes, and {analysis:,.0f} more once appraised"
    yield (
        f"All of PubMed: {record * _ALL_OF_PUBMED / 1e9:.0f} GB, "
        f"and {analysis * _ALL_OF_PUBMED / 1e9:.0f} GB more if all were appraised"
    )
    prediction = _bytes_each(bench, "predictions", "job_items")
    item = _bytes_each(bench, "items", "item_revisions", "item_states")
    yield f"A prediction: {prediction:,.0f} bytes with its job's input; an item: {item:,.0f}"


def limits(bench: Bench) -> Iterator[str]:
    bomb, entities, wide = (bench.folder / name for name in ("bomb.gz", "nested.xml", "wide.txt"))
    start = gzip.compress(b"<PubmedArticleSet>")
    bomb.write_bytes(start + gzip.compress(b" " * 2**22) * 2500)  # 10 GB
    nested = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    entities.write_text(
        f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "x">{nested}]>'
        "<PubmedArticleSet><PubmedArticle>&e11;</PubmedArticle></PubmedArticleSet>"
    )
    with wide.open("w") as file:
        file.write("wide")
        file.writelines(f" {pmid}" for pmid in range(900_000_001, 901_000_001))
    for name, arguments in {
        "A gzip bomb as records": ("import", bomb),
        "A gzip bomb as evidence": ("grade", bomb, "--offline"),
        "Nested XML entities": ("import", entities),
        "An item with a million PMIDs": ("grade", wide, "--offline"),
    }.items():
        tried = bench.ours.evgrade(*arguments, capped=True)
        message = tried.err.strip().replace(f"{bench.folder}/", "")
        fate = "refused" if tried.code == 2 and message.startswith("Error: ") else "NOT REFUSED"
        yield f"{name}: {fate} in {tried.seconds:.1f} s, {tried.megabytes:.0f} MB. {message}"


def file_limits(bench: Bench) -> Iterator[str]:
    rows = measure(sys.executable, "-m", "benchmarks.input_limits").out.splitlines()[2:]
    return (row.strip("| ").replace(" | ", "; ") for row in rows)


def _plan(bench: Bench, query: str) -> dict[str, Any]:
    rows = bench.ours.sql(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}")
    return rows[0]["QUERY PLAN"][0]


def _scanned(node: dict[str, Any]) -> set[str]:
    own = {node["Relation Name"]} if node["Node Type"] == "Seq Scan" else set()
    return own.union(*map(_scanned, node.get("Plans", ())))


def _bytes_each(bench: Bench, counted: str, *beside: str) -> float:
    size = " + ".join(f"pg_total_relation_size('{table}')" for table in (counted, *beside))
    return bench.ours.sql(f"SELECT {size} AS size")[0]["size"] / bench.ours.count(counted)
