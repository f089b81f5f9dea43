"""Which of NLTK's corpora and models are installed."""

from __future__ import annotations

import nltk

from pairlens.errors import InputError


def has_nltk(resource: str) -> bool:
    """Whether a resource such as `corpora/wordnet` is installed, as a folder or an archive."""
    for name in (resource, f"{resource}.zip"):
        try:
            nltk.data.find(name)
        except LookupError:
            continue
        return True
    return False


def require_nltk(*resources: str) -> None:
    if missing := [name.split("/")[1] for name in resources if not has_nltk(name)]:
        raise InputError(
            f"NLTK lacks {', '.join(missing)}. Run `pairlens datasets fetch` or "
            f"`python -m nltk.downloader {' '.join(missing)}`, or set NLTK_DATA to a copy."
        )
