"""The arguments of `pairlens serve`."""

import argparse

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "watch an inbox and serve the deployments, with Prefect's server and UI"
    parser = options.command(commands, "serve", "serve:run", summary)
    parser.add_argument(
        "--inbox", default="inbox", metavar="DIR", help="the folder to watch (default: ./inbox)"
    )
    parser.add_argument(
        "--outbox", default="outbox", metavar="DIR", help="gets the results (default: ./outbox)"
    )
    parser.add_argument(
        "--cron",
        default="* * * * *",
        metavar="EXPR",
        help="when to look in the inbox, in UTC (default: '%(default)s', every minute)",
    )
    parser.add_argument(
        "--port",
        type=_port,
        default=4200,
        metavar="N",
        help="the port on 127.0.0.1, or 0 for a free one (default: %(default)s). "
        "Unused if Prefect is configured for a server",
    )
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
