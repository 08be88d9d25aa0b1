"""Who decided, where nobody has signed in."""

import getpass

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError


def named_or_logged_in(name: str | None) -> str:
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("It is not known who decided.", remedy=Remedy.SAY_WHO) from None
