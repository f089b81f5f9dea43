"""Errors that a user can act on. Commands show their message and no traceback."""


class PairlensError(Exception):
    """The work could not be done. The message gives the cause and the remedy."""

    exit_status = 1


class InputError(PairlensError, ValueError):
    """The call is wrong, or the input cannot be read."""

    exit_status = 2


class TransientError(PairlensError):
    """A failure that may pass, such as a download's. A task that meets one is tried again."""


def cause_in_row(error: Exception) -> str:
    """What a row's computation raised, in one line.

    An error that no row can cause, such as a missing model or a full disk, is raised again.
    """
    if isinstance(error, PairlensError | OSError | ImportError):
        raise error
    message = " ".join(str(error).split())[:200].encode(errors="replace").decode()
    return f"{type(error).__name__}: {message}".removesuffix(": ")
