"""Who decided, where nobody has signed in."""

import getpass

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.people.decisions import Decider


def named_or_logged_in(name: str | None) -> Decider:
    try:
        return Decider(name) if name else Decider(getpass.getuser(), named=False)
    except (KeyError, OSError):
        raise InputError("It is not known who decided.", remedy=Remedy.SAY_WHO) from None
