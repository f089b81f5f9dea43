"""What the commands that run a flow have in common."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pkgutil import resolve_name
from typing import Any

from pairlens.cli.progress import progress_bar
from pairlens.cli.terminal import say
from pairlens.flows.runtime.session import prefect_session
from pairlens.report.run import shortest
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.workspace import Workspace


def say_columns(sources: Iterable[InputFile]) -> None:
    for source in sources:
        say(f"{shortest(str(source.path))}: {source.layout.describe()}")


@contextmanager
def flow_of(
    name: str, args: Namespace, meanwhile: Callable[[], object] | None = None
) -> Iterator[Callable[..., dict[str, Any]]]:
    """The flow `module:function`, with a server, a progress bar and the shared options."""
    with ExitStack() as stack:
        with progress_bar("Starting"):
            elsewhere = args.dask or (args.workers or 1) > 1
            stack.enter_context(prefect_session(None if elsewhere else meanwhile))
            flow = resolve_name(f"pairlens.flows.{name}")
        shared = {option: getattr(args, option) for option in ("model", "workers", "dask")}
        yield partial(_call, flow, workspace=str(Workspace.locate(args.workspace).root), **shared)


def _call(flow: Callable[..., dict[str, Any]], /, **parameters: Any) -> dict[str, Any]:
    with progress_bar("Reading"):
        return flow(**parameters)
