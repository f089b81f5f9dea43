"""Errors that a user can act on. Commands show their message and no traceback."""


class PairlensError(Exception):
    """The work could not be done. The message gives the cause and the remedy."""

    exit_status = 1


class InputError(PairlensError, ValueError):
    """The call is wrong, or the input cannot be read."""

    exit_status = 2


class TransientError(PairlensError):
    """A failure that may pass, such as a download's. A task that meets one is tried again."""
