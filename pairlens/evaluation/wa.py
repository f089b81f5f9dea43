"""The files of SemEval-2016 Task 2: tokenised lines, bracketed chunks, and `.wa` alignments."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from pairlens.errors import InputError

_OPENING = re.compile(r'<sentence id="([^"]*)"')
_CHUNK = re.compile(r"\[([^\[\]]*)\]?|([^\[\]]+)")


@dataclass(frozen=True)
class WaLink:
    """Tokens are numbered from 1. A `NOALI` link has one empty side."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    tags: tuple[str, ...]
    score: float


@dataclass
class WaPair:
    id: str
    sides: list[list[str]] = field(default_factory=list)
    links: list[WaLink] = field(default_factory=list)


def read_lines(path: Path) -> list[str]:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    text = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    body = str(text).rstrip()
    return re.split(r"\r\n?|\n", body) if body else []


def chunks_of(line: str) -> list[list[str]]:
    """The tokens of each chunk. Tokens outside brackets make a chunk too."""
    chunks = ((inside or outside).split() for inside, outside in _CHUNK.findall(line))
    return [chunk for chunk in chunks if chunk]


def read_wa(path: Path) -> list[WaPair]:
    pairs: list[WaPair] = []
    in_alignment = False
    for number, line in enumerate(read_lines(path), 1):
        if opening := _OPENING.match(line.lstrip()):
            pairs.append(WaPair(opening[1]))
        elif pairs and line.startswith("//") and len(pairs[-1].sides) < 2:
            pairs[-1].sides.append(line[3:].split(" "))
        elif line.strip() in ("<alignment>", "</alignment>"):
            in_alignment = line.strip() == "<alignment>"
        elif pairs and in_alignment and line.strip():
            try:
                pairs[-1].links.append(_link(line))
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: expected `ids <==> ids // TAGS // SCORE // comment`, "
                    "with a score from 0 to 5 or NIL."
                ) from error
    if not pairs:
        raise InputError(f"{path} holds no <sentence> block. Give a .wa file.")
    return pairs


def _link(line: str) -> WaLink:
    ids, tags, written, *_ = (part.strip() for part in line.split("//"))
    a, b = (tuple(map(int, side.split())) for side in ids.split("<==>"))
    score = 0.0 if written == "NIL" else float(written)
    if not 0 <= score <= 5:
        raise ValueError(written)
    a, b = (() if side[:1] == (0,) else side for side in (a, b))
    return WaLink(a, b, tuple(tags.split("_")), score)


def format_wa(pairs: Iterable[WaPair]) -> str:
    lines = []
    for pair in pairs:
        lines += [
            f'<sentence id="{pair.id}" status="">',
            *(f"// {' '.join(s)}" for s in pair.sides),
        ]
        for name, tokens in zip(("source", "translation"), pair.sides, strict=True):
            lines += [f"<{name}>", *(f"{n} {t} : " for n, t in enumerate(tokens, 1)), f"</{name}>"]
        lines += ["<alignment>", *(_line(pair, link) for link in pair.links), "</alignment>"]
        lines += ["</sentence>", "", ""]
    return "\n".join(lines)


def _line(pair: WaPair, link: WaLink) -> str:
    sides = list(zip((link.a, link.b), pair.sides, strict=True))
    ids = " <==> ".join(" ".join(map(str, side)) or "0" for side, _ in sides)
    said = " <==> ".join(" ".join(t[n - 1] for n in side) or "-not aligned-" for side, t in sides)
    score = f"{link.score:g}" if link.a and link.b else "NIL"
    return f"{ids} // {'_'.join(link.tags)} // {score} // {said} "
