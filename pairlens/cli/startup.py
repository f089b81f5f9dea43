"""A quicker start for a process that is all ours. It is not for a user's own Python."""

from __future__ import annotations

import sys
from contextlib import suppress

from pairlens.errors import PairlensError


class _Hiding:
    """LightGBM and Arrow import these if they are installed, for interfaces that we do not use."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in ("sklearn", "pandas"):
            raise ModuleNotFoundError(name=name)


def import_without_extras() -> None:
    """Imports LightGBM and Arrow. The libraries that they go without can still be imported."""
    sys.meta_path.insert(0, hiding := _Hiding())
    try:
        import pyarrow as pa

        from pairlens.trees import lightgbm_library

        pa.array([])  # It looks for pandas once, at its first array.
        with suppress(PairlensError):  # The stage that needs it will report this.
            lightgbm_library()
    finally:
        sys.meta_path.remove(hiding)
