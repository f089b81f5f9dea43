"""A step of training or testing as a Prefect task."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import task

from pairlens.tasks.stage import OPTIONS

P = ParamSpec("P")
T = TypeVar("T")


def run_step(name: str, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Arguments and result go round Prefect, which would walk and copy them."""
    made: list[T] = []
    task(name=name, **OPTIONS)(lambda: made.append(step(*args, **kwargs)))()
    return made[0]
