"""`pairlens inspect`: how a file will be read."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from pairlens.cli import options
from pairlens.options import Inspecting
from pairlens.report.terminal import printable

if TYPE_CHECKING:
    from pairlens.storage.reading import Layout
    from pairlens.storage.reading.pair_file import References

_PAIRS_IN_JSON = 20
_PAIRS_SHOWN = 5
_CHARACTERS_SHOWN = 160
_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon"}


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "inspect", run, "show how a file will be read")
    parser.add_argument("file", nargs="?", metavar="FILE")
    options.add_a_file(parser)
    options.add_json(parser)
    options.add(parser, Inspecting, "model")


def run(args: argparse.Namespace) -> int:
    from pairlens.storage.reading import open_pairs
    from pairlens.storage.reading.input_file import read_options

    (path,) = options.input_files(args, [args.file] if args.file else [])
    file = open_pairs(path, read_options(Inspecting.among(vars(args))))
    pairs: list[tuple[str | None, References]] = []
    first_malformed: list[int] = []
    rows = malformed = 0
    for block in file.table.blocks():
        a, b, faults = file.texts(block)
        pairs += list(zip(a, b, strict=True))[: _PAIRS_IN_JSON - len(pairs)]
        numbers = [number for number, fault in enumerate(faults, rows + 1) if fault]
        first_malformed = (first_malformed + numbers)[:_PAIRS_SHOWN]
        rows, malformed = rows + len(a), malformed + len(numbers)
    layout = file.layout
    if args.json:
        told = ("a", "b", "label", "encoding", "delimiter", "id", "columns", "notes")
        facts = {name: getattr(layout, name) for name in told}
        print(json.dumps({"rows": rows, **facts, "malformed": malformed, "pairs": pairs}))
        return 0
    lines = _facts(layout, rows)
    if malformed:
        more = ", ..." if malformed > len(first_malformed) else ""
        lines["malformed"] = f"{malformed:,} (row {', '.join(map(str, first_malformed))}{more})"
    for name, value in lines.items():
        if value:
            print(f"{name:<10} {printable(value)}")
    for number, (answer, references) in enumerate(pairs[:_PAIRS_SHOWN], 1):
        print(f"\n{number}  A  {_shown(answer)}")
        for reference in (references if isinstance(references, list) else [references]) or [None]:
            print(f"   B  {_shown(reference)}")
    return 0


def _facts(layout: Layout, rows: int) -> dict[str, str | None]:
    label = layout.label
    if label is None and layout.label_candidates:
        label = f"unclear: {', '.join(layout.label_candidates)} (choose with --label)"
    return {
        "file": layout.name,
        "rows": f"{rows:,}" if rows else "0 (the file has no rows)",
        "encoding": layout.encoding,
        "delimiter": _DELIMITERS.get(layout.delimiter or "", layout.delimiter),
        "columns": ", ".join(layout.columns),
        "A": layout.a,
        "B": layout.b + (" (lists of references)" if layout.has_references else ""),
        "question": layout.question,
        "id": layout.id,
        "label": label,
        "notes": "; ".join(layout.notes),
    }


def _shown(text: str | None) -> str:
    from pairlens.text.graphemes import head

    if not text:
        return "(empty)"
    if len(text) > _CHARACTERS_SHOWN:
        return f"{printable(head(text, _CHARACTERS_SHOWN))}... ({len(text):,} characters)"
    return printable(text)
