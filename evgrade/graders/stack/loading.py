"""The saved graders of the stack's family, by kind. Nothing here imports a training library."""

from collections.abc import Callable
from pathlib import Path

from evgrade.graders import rules
from evgrade.graders.base import Grader
from evgrade.graders.stack import adapted
from evgrade.graders.stack import grader as stack

LOADERS: dict[str, Callable[[Path], Grader]] = {
    stack.KIND: stack.StackGrader.load,
    rules.KIND: rules.RulesGrader.load,
    adapted.KIND: adapted.AdaptedGrader.load,
}
