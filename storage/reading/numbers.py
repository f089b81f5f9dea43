"""Numbers as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from pairlens.errors import InputError

_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def looks_numeric(text: str) -> bool:
    return len(text) < 50 and _NUMBER.fullmatch(text.strip()) is not None


def parse_number(value: object) -> float | None:
    """A label's number, or None if it is blank or no finite number. `4,2` is 4.2.

    Raises `InputError` for a value such as `1,234`, which is ambiguous.
    """
    if isinstance(value, str):
        text = value.strip().replace("\u2212", "-")
        if _THOUSANDS_OR_DECIMALS.fullmatch(text):
            point, whole = text.replace(",", "."), text.replace(",", "")
            raise InputError(
                f"The label {text} may mean {point} or {whole}. Write it as one of those."
            )
        value = float(text.replace(",", ".")) if looks_numeric(text) else None
    if isinstance(value, int | float | Decimal) and math.isfinite(value):
        return float(value)
    return None
