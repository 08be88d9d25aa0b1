"""What the public functions share: the workspace, and advice in Python's terms."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import EvgradeError
from evgrade.progress import Progress

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace

ADVICE = {
    Remedy.LIST_JOBS: "The view reporting.jobs lists them.",
    Remedy.EXPLAIN_JOB: "wait({}) can be called again.",
    Remedy.START_WORKER: "grade() needs no worker.",
    Remedy.START_SERVICE: "grade() needs neither.",
    Remedy.WORK_OFFLINE: "Without a network, pass records= and offline=True.",
    Remedy.NAME_COLLECTION: "Name one with collection=.",
    Remedy.CHOOSE_SCALE: "scale= takes sort, esc, acc-aha, oxford or grade.",
    Remedy.GRADE_EACH: "each=True grades a list's references one by one.",
    Remedy.USE_REFERENCES_ALONE: "match() finds its references, and each=True grades them.",
    Remedy.SETTLE_REFERENCES: "match() lists them, and settle_reference() says what one is.",
    Remedy.REPLACE_SETTLEMENT: "Pass replace=True to overrule that.",
    Remedy.SAY_WHO: "Say so with by=.",
    Remedy.LIST_MODELS: "The view reporting.model_metrics lists them.",
    Remedy.UPGRADE_SCHEMA: "Have its operator run `evgrade db upgrade`.",
    Remedy.INSTALL_NEWER: "Install a later release of evgrade.",
    Remedy.QUERY_REPORTING: "query() runs one read-only query; the views are in `reporting`.",
}


class Warnings(Progress):
    """Progress that sends its notes to the logger `evgrade`."""

    def note(self, message: str) -> None:
        logging.getLogger("evgrade").warning("%s", message)

    def advise(self, notice: Notice) -> None:
        self.note(notice.worded(ADVICE))


@contextmanager
def opened_workspace() -> Iterator["Workspace"]:
    """Open the database for one call, and afterwards regrade what that has put out of date."""
    from evgrade.services.grading.auto_regrade import regrading_afterwards
    from evgrade.services.workspace import open_workspace

    with (
        worded_errors(),
        open_workspace() as workspace,
        regrading_afterwards(workspace, lambda: nullcontext(Warnings())),
    ):
        yield workspace


@contextmanager
def worded_errors() -> Iterator[None]:
    """Add its remedy, in Python's terms, to the message of an error."""
    try:
        yield
    except EvgradeError as error:
        error.args = (error.notice.worded(ADVICE),)
        raise
