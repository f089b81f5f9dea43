"""A cache for a method that does not keep its object alive."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from types import MethodType
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def weak_lru_cache(method: Callable[P, T], maxsize: int) -> Callable[P, T]:
    """An LRU cache of a bound method, for its object to keep in a private attribute.

    A plain `lru_cache` would make a reference cycle. The object, with all its arrays, would then
    stay in memory until the garbage collector runs.
    """
    bound = cast(MethodType, method)
    unbound = partial(bound.__func__, weakref.proxy(bound.__self__))
    return cast(Callable[P, T], lru_cache(maxsize)(unbound))
