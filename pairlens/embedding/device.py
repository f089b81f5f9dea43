"""Where the cross-encoder runs: in 8 bits on the processor, or through torch on a CUDA card."""

from __future__ import annotations

import logging
import os
import re
from importlib.util import find_spec

from pairlens.errors import InputError

VARIABLE = "PAIRLENS_DEVICE"
_INSTALL = "the extra `torch`: run `pip install '.[torch]'` in a clone of pairlens"


def chosen_device() -> str:
    """`cpu`, `cuda` or `cuda:N`, as $PAIRLENS_DEVICE asks. By default CUDA, if there is any."""
    asked = os.environ.get(VARIABLE) or "auto"
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", asked):
        raise InputError(f"There is no device {asked!r}. Choose auto, cpu, cuda or cuda:N.")
    if asked == "cpu":
        return asked
    if not (find_spec("torch") and find_spec("transformers")):
        if asked != "auto":
            raise InputError(f"--device {asked} needs {_INSTALL}.")
        logging.getLogger("pairlens").warning(
            "Running on the processor. A CUDA card needs %s. --device cpu hides this.", _INSTALL
        )
        return "cpu"
    from importlib.metadata import version

    # Reading the version avoids a slow import.
    cards = 0 if version("torch").endswith("+cpu") else _cards()
    if asked == "auto":
        return "cuda" if cards else "cpu"
    if int(asked.partition(":")[2] or 0) >= cards:
        raise InputError(
            f"--device {asked}: torch {version('torch')} sees {cards} CUDA cards. Check the "
            "driver and that this is a CUDA build of torch, or choose --device cpu."
        )
    return asked


def _cards() -> int:
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
