"""Grade medical evidence on the SORT scale.

The names in `__all__` are the public Python interface. The packages inside are not.
"""

from evgrade.api.changes import changes
from evgrade.api.claims import exclude_citation, restore_citation
from evgrade.api.database import query
from evgrade.api.findings import list_findings, set_finding, withdraw_finding
from evgrade.api.grading import grade, results, submit, wait
from evgrade.api.ratings import set_certainty, withdraw_certainty
from evgrade.api.reader import check_reader, compare_readers
from evgrade.api.records import import_records
from evgrade.api.references import match, settle_reference, unsettle_reference
from evgrade.api.reports import report, studies
from evgrade.api.review import set_label, undo_decision, withdraw_label
from evgrade.api.watches import (
    add_watch,
    decide_study,
    list_news,
    list_watches,
    remove_watch,
    run_watches,
    suggest,
)
from evgrade.domain.errors import Conflict, EvgradeError, InputError, NotFound

__all__ = [
    "Conflict",
    "EvgradeError",
    "InputError",
    "NotFound",
    "add_watch",
    "changes",
    "check_reader",
    "compare_readers",
    "decide_study",
    "exclude_citation",
    "grade",
    "import_records",
    "list_findings",
    "list_news",
    "list_watches",
    "match",
    "query",
    "remove_watch",
    "report",
    "restore_citation",
    "results",
    "run_watches",
    "set_certainty",
    "set_finding",
    "set_label",
    "settle_reference",
    "studies",
    "submit",
    "suggest",
    "undo_decision",
    "unsettle_reference",
    "wait",
    "withdraw_certainty",
    "withdraw_finding",
    "withdraw_label",
]
