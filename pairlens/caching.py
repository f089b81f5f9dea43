"""Caches for methods, where those of `functools` keep an object alive or take a lock."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from types import MethodType
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """As that of `functools`, which before Python 3.12 takes one lock for all instances."""

        def __init__(self, method: Callable[[Any], Any]) -> None:
            self._method, self._name, self.__doc__ = method, method.__name__, method.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self._name] = self._method(instance)
            return value


def weak_lru_cache(method: Callable[P, T], maxsize: int) -> Callable[P, T]:
    """An LRU cache of a bound method, for its object to keep in a private attribute.

    A plain `lru_cache` would make a reference cycle. The object, with all its arrays, would then
    stay in memory until the garbage collector runs.
    """
    bound = cast(MethodType, method)
    unbound = partial(bound.__func__, weakref.proxy(bound.__self__))
    return cast(Callable[P, T], lru_cache(maxsize)(unbound))
