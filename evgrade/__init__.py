"""Grade medical evidence on the SORT scale.

The names in `__all__` are the public Python interface. The packages inside are not.
"""

from evgrade.api import grade, import_records, query, results, submit, wait
from evgrade.domain.errors import EvgradeError, InputError

__all__ = [
    "EvgradeError",
    "InputError",
    "grade",
    "import_records",
    "query",
    "results",
    "submit",
    "wait",
]
