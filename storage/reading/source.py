"""A file's bytes and text, whether or not it is compressed."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from pairlens.errors import InputError

_PACKINGS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CHUNK = 1 << 16


def ending(path: Path) -> str:
    """The ending that names the format: `.csv` for `Pairs.CSV.gz`."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as raw:
            magic = raw.peek(10)
            unpack = next((f for mark, f in _PACKINGS.items() if re.match(mark, magic)), None)
            yield unpack(raw) if unpack else raw
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = "") -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, newline=newline) as text:
            yield text
    except UnicodeError as error:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, "replace") as text:
            number = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
        raise InputError(
            f"Line {number} of {path} is not {encoding} text: the file mixes encodings or is "
            "damaged. Save it again as UTF-8."
        ) from error


def content_lines(lines: Iterable[str]) -> Iterator[str]:
    """Lines, less a Markdown fence around them all and the Ctrl-Z that ends a DOS file."""
    lines = iter(lines)
    first = next(lines, "")
    if not re.fullmatch(r"```\w*\s*", first):
        yield from (line for line in chain([first], lines) if line not in ("", "\x1a"))
        return
    yield from (line for line in lines if line.rstrip() != "```")


def find_encoding(path: Path, named: str | None) -> str:
    if named:
        try:
            "".encode(named)
            return codecs.lookup(named).name
        except LookupError:
            raise InputError(f"{named!r} is no encoding. Try utf-8 or cp1252.") from None
    sample = _telling_bytes(path)
    wide = _is_wide(sample)
    allowed = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=allowed, threshold=0.2 if wide else 100, preemptive_behaviour=False
    )
    # Bytes that are valid UTF-8 are UTF-8, however odd the text looks.
    best = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if best is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    return "utf-8" if best.encoding == "ascii" else codecs.lookup(best.encoding).name


def _is_wide(start: bytes) -> bool:
    return start.count(0) * 5 > len(start) or start[:2] in (b"\xff\xfe", b"\xfe\xff")


def _telling_bytes(path: Path) -> bytes:
    """The start of a UTF-16 file. Of others, the first line past ASCII, however late it comes."""
    with open_bytes(path) as raw:
        chunk = raw.read(_CHUNK)
        if _is_wide(chunk):
            return chunk[:4096]
        while chunk and chunk.isascii():
            chunk = raw.read(_CHUNK)
        line = re.search(rb"[\x80-\xff][^\n]{0,2000}[\x80-\xbf]{0,3}", chunk + raw.read(2004))
        return line[0].replace(b"\0", b"") if line else b""
