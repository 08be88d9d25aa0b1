"""The errors that users see as a message, not as a traceback."""


class EvgradeError(Exception):
    """Something failed. The message says what, and what to do about it."""

    exit_code = 1


class InputError(EvgradeError):
    """Wrong use, or input that cannot be read."""

    exit_code = 2
