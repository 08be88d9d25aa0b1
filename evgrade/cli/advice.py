"""Remedies, as commands and flags."""

from evgrade.domain.advice import Remedy

ADVICE = {
    Remedy.LIST_JOBS: "See `evgrade jobs list`.",
    Remedy.EXPLAIN_JOB: "`evgrade jobs show {}` says why.",
    Remedy.RETRY_JOB: "`evgrade jobs retry {}` does what is left.",
    Remedy.SEE_CURRENT: "`evgrade results {0}` marks them, and `evgrade report {0} --current` has "
    "the grades as they stand now.",
    Remedy.START_WORKER: "Check that Redis is up, and start one with `evgrade worker` or "
    "`evgrade serve`.",
    Remedy.START_SERVICE: "Run `evgrade serve` to start Redis and a worker here.",
    Remedy.ADD_WORKER: "`evgrade worker` adds a worker to it.",
    Remedy.WORK_OFFLINE: "Without a network, give the records with --records FILE and add "
    "--offline.",
    Remedy.GRADE_EACH: "--each grades a list's references one by one.",
    Remedy.EACH_IS_FOR_LISTS: "--each is for reference lists.",
    Remedy.USE_REFERENCES_ALONE: "`evgrade match` finds its references in PubMed, and --each "
    "grades them one by one.",
    Remedy.IMPORT_RECORDS: "PubMed records go to `evgrade import` or --records.",
    Remedy.CHOOSE_SCALE: "--scale takes sort, esc, acc-aha, oxford or grade.",
    Remedy.LIST_COLLECTIONS: "See `evgrade collections list`.",
    Remedy.NAME_COLLECTION: "Name one with --collection.",
    Remedy.DELETE_WITH_LABELS: "Add --with-labels to delete them too.",
    Remedy.SAY_WHO: "Say so with --by.",
    Remedy.SETTLE_REFERENCES: "`evgrade match FILE` lists them, and its --settle says what one "
    "is. Then grade the file again.",
    Remedy.REPLACE_SETTLEMENT: "Add --replace to overrule that.",
    Remedy.ADD_LABELS: "Add some with `evgrade labels import FILE`.",
    Remedy.LIST_MODELS: "`evgrade models list` shows the stored ones, and `evgrade train RECIPE` "
    "makes one.",
    Remedy.UPGRADE_SCHEMA: "Run `evgrade db upgrade`.",
    Remedy.INSTALL_NEWER: "Install the release that last ran `evgrade db upgrade` on it, or a "
    "later one.",
    Remedy.QUERY_REPORTING: "`evgrade sql` runs one read-only query; the views are in the schema "
    "`reporting`.",
    Remedy.REPLACE_DATA: "Add --yes to replace it.",
    Remedy.DROP_OTHERS: "Add --drop-others to drop them.",
    Remedy.SYNC_MIRROR: "`evgrade mirror sync` carries on from there.",
    Remedy.SET_MIRROR: "Name a folder of NLM's files with `evgrade mirror set FOLDER`.",
}
