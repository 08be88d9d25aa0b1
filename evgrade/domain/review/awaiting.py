"""What awaits a person."""

from datetime import date
from typing import NamedTuple

MOST_COUNTED = 1000  # of each kind but reviews. One more stands for "over 1,000"


class Awaiting(NamedTuple):
    """The numbers of items that need someone. What their role cannot act on is left out."""

    retractions: int
    out_of_date: int
    alerts: int
    disagreements: int
    reviews: int
    failed_night: date | None
