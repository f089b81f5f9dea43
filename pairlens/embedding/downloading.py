"""The progress of a download, for whoever shows progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Each is called with the bytes so far and in all. Without any, the hub's client draws its own bar.
_LISTENERS: list[Callable[[int, int], None]] = []


@contextmanager
def downloads_reported(listener: Callable[[int, int], None]) -> Iterator[None]:
    _LISTENERS.append(listener)
    try:
        yield
    finally:
        _LISTENERS.remove(listener)


def download_bar() -> Any:
    """A `tqdm_class` for the hub's client."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self.size, self.done = kwargs.get("total") or 0, kwargs.get("initial", 0)
            super().__init__(*args, **kwargs | ({"disable": True} if _LISTENERS else {}))  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self.done += n or 0
            for listener in _LISTENERS:
                listener(int(self.done), self.size)

    return Bar
