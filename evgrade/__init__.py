"""Grade medical evidence on the SORT scale.

The names in `__all__` are the public Python interface. The packages inside are not.
"""

from evgrade.api import (
    grade,
    import_records,
    query,
    results,
    set_label,
    submit,
    wait,
    withdraw_label,
)
from evgrade.domain.errors import Conflict, EvgradeError, InputError, NotFound

__all__ = [
    "Conflict",
    "EvgradeError",
    "InputError",
    "NotFound",
    "grade",
    "import_records",
    "query",
    "results",
    "set_label",
    "submit",
    "wait",
    "withdraw_label",
]
