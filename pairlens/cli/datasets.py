"""`pairlens datasets fetch`: gets what it can, and names the rest."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pairlens.cli import options
from pairlens.errors import InputError, PairlensError

if TYPE_CHECKING:
    from pairlens.storage.downloads import data_sets


def declare(commands: options.Commands) -> None:
    summary = "the public data that `reproduce` reads"
    parent = commands.add_parser("datasets", help=summary, description=f"Get {summary}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    fetching = options.command(
        actions, "fetch", fetch, "download the data sets and the lexical resources"
    )
    fetching.add_argument("--data", default="data", metavar="DIR", help="(default: ./data)")
    fetching.add_argument("--mirror", metavar="URL", help="a server with a copy of the data folder")
    fetching.add_argument("--nltk-index", metavar="URL", help="another index of NLTK's packages")
    fetching.add_argument(
        "--full-vectors", action="store_true", help="also the Google News and GloVe vectors (2 GB)"
    )


def fetch(args: argparse.Namespace) -> int:
    from pairlens.storage.downloads import data_sets, lexical

    for option, url in (("--mirror", args.mirror), ("--nltk-index", args.nltk_index)):
        if url and "@" in urlsplit(url).netloc:
            raise InputError(f"{option} cannot log in. Give a URL without a user or a password.")
    data, problems = Path(args.data), []
    for source in data_sets.data_sets():
        print(f"{source.title} ({source.credit}). Terms: {source.terms}.", flush=True)
        try:
            new = sum(
                data_sets.fetch(file, _url(source, file, args.mirror), data)
                for file in source.files
            )
            print(f"  {len(source.files)} file(s) in {data}, {new} of them downloaded")
        except PairlensError as error:
            problems.append(f"{source.title}, {len(source.files)} file(s), stopped at: {error}")
    for resource, terms in lexical.NLTK.items():
        print(f"{terms}.", flush=True)
        try:
            downloaded = lexical.fetch_nltk(resource, args.nltk_index)
            print(f"  {resource} {'was downloaded by' if downloaded else 'is already in'} NLTK")
        except PairlensError as error:
            problems.append(str(error))
    for option, name in lexical.FULL_VECTORS.items() if args.full_vectors else ():
        try:
            print(f"{name}: give `reproduce` {option} {lexical.fetch_vectors(name)}")
        except PairlensError as error:
            problems.append(str(error))
    if problems:
        raise PairlensError("\n".join(["Still missing (what arrived is kept):", *problems]))
    return 0


def _url(source: data_sets.DataSet, file: data_sets.Download, mirror: str | None) -> str:
    return f"{mirror.rstrip('/')}/{file.name}" if mirror else source.base + file.address
