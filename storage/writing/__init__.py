"""Scored rows out, in the format that a file's ending names."""

from pairlens.storage.writing.output import (
    ENDINGS,
    check_output,
    check_page,
    is_page,
    write_page,
    write_results,
    write_stream,
)
from pairlens.storage.writing.results import with_results

__all__ = [
    "ENDINGS",
    "check_output",
    "check_page",
    "is_page",
    "with_results",
    "write_page",
    "write_results",
    "write_stream",
]
