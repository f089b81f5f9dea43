"""`pairlens api`."""

from __future__ import annotations

import gc
import ipaddress
import os
import socket
import sys
from argparse import Namespace
from contextlib import suppress

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import Serving
from pairlens.report.terminal import say

TOKEN = "PAIRLENS_TOKEN"


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "api", run, "serve `verify` and `compare` over HTTP")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help=f"the address to listen on; any but loopback needs ${TOKEN} (default: 127.0.0.1)",
    )
    parser.add_argument("--port", type=int, default=8000, help="0 for any free one (default: 8000)")
    options.add(parser, Serving, "judge_limit")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _tune_interpreter() -> None:
    """For a process that lives long, and whose threads serve short and long requests at once."""
    gc.collect()
    gc.freeze()  # The models stay for good, so no collection needs to walk them.
    gc.set_threshold(2_000)
    # A short request gives up the GIL thousands of times, and waits this long to get it back.
    sys.setswitchinterval(1e-5)


def run(args: Namespace) -> int:
    host, token = args.host, os.environ.get(TOKEN)
    if not (token or _is_loopback(host)):
        raise InputError(
            f"Other machines could reach --host {host}. Set {TOKEN} to a secret that they must "
            "send as a bearer token, or leave --host out."
        )
    import uvicorn

    from pairlens.service import create_app

    app = create_app(Serving.among(vars(args)), token, host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, args.port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {args.port} of {host} cannot be used ({error}). Give another --port or --host."
        ) from error
    # Else a reply's body would wait for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _tune_interpreter()
    say(f"Serving at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
    return 0
