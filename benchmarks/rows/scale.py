"""The database with a million predictions in it, and input that is past the limits."""

import gzip
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks.harness.timing import measure
from benchmarks.rows.bench import Bench

_ALL_OF_PUBMED, _MANY_ITEMS = 40_000_000, 100_000_000
# What is stored, how many there could be, and its tables, of which the first has a row for each.
_STORED = {
    "A record": (_ALL_OF_PUBMED, ["publications", "publication_revisions", "publication_details"]),
    "Its appraisal": (_ALL_OF_PUBMED, ["sentences", "findings", "feature_vectors"]),
    "An item": (_MANY_ITEMS, ["items", "item_revisions", "item_states"]),
    "Each grading of it": (_MANY_ITEMS, ["predictions", "job_items", "phrases"]),
}


def database(bench: Bench) -> Iterator[str]:
    """Report one item's look-up time and the tables' sizes, after the largest job."""
    _ = bench.graded_tenfold
    where = f"item_id = 'item-{7 * bench.size}'"
    lookup = _plan(bench, f"SELECT * FROM reporting.current_grades WHERE {where}")
    scanned = _scanned(lookup["Plan"]) & {"items", "predictions", "job_items", "item_revisions"}
    how = f"SCANNING {', '.join(sorted(scanned))}" if scanned else "by index"
    yield f"One item in reporting.current_grades: {lookup['Execution Time']:.2f} ms, {how}"
    yield from _sizes(bench)


def _sizes(bench: Bench) -> Iterator[str]:
    """Report the bytes for each record and item, with indexes and dead rows."""
    query = """SELECT relname, pg_total_relation_size(relid) AS total,
        pg_indexes_size(relid) AS indexes FROM pg_stat_user_tables"""
    tables = {row["relname"]: row for row in bench.ours.sql(query)}
    for name, (many, its) in _STORED.items():
        count, own = bench.ours.count(its[0]), [tables.pop(table) for table in its]
        total, indexes = (sum(row[part] for row in own) / count for part in ("total", "indexes"))
        each = ", ".join(f"{row['relname']} {row['total'] / count:,.0f}" for row in own)
        yield (
            f"{name}, measured on {count:,}: {total:,.0f} bytes ({each}), {indexes:,.0f} of them "
            f"in indexes. {many:,} would take {total * many / 1e9:,.0f} GB"
        )
    largest = max(tables.values(), key=lambda row: row["total"])
    yield (
        f"All other tables: {sum(row['total'] for row in tables.values()) / 1e6:,.1f} MB, "
        f"of which {largest['relname']} has {largest['total'] / 1e6:,.1f}"
    )


def limits(bench: Bench) -> Iterator[str]:
    """Try files that are past a limit, and report how soon each is refused."""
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
    """Report the cost of each input format at and past its limits."""
    rows = measure(sys.executable, "-m", "benchmarks.load.input_limits").out.splitlines()[2:]
    return (row.strip("| ").replace(" | ", "; ") for row in rows)


def _plan(bench: Bench, query: str) -> dict[str, Any]:
    rows = bench.ours.sql(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}")
    return rows[0]["QUERY PLAN"][0]


def _scanned(node: dict[str, Any]) -> set[str]:
    """Give the tables that a query plan reads in full."""
    own = {node["Relation Name"]} if node["Node Type"] == "Seq Scan" else set()
    return own.union(*map(_scanned, node.get("Plans", ())))
