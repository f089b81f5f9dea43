"""Opens a file as bytes or text, with decompression and encoding detection."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from pairlens.errors import InputError

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CHUNK = 1 << 16
# Where bytes would be odd as Western text (a word without ASCII letters, or a symbol inside a
# word), Windows-1252 must read better than two rivals, which stand for all other code pages.
_UNLIKE_WESTERN = re.compile(rb"[\x80-\xff]{3}|[A-Za-z][\xa1-\xbf][a-z]")
_RIVALS = ("cp1250", "cp1251")
# In characters. A small compressed file can expand to a line that would fill the memory.
MAX_LINE = 120_000_000
OPENING_FENCE = re.compile(r"```\w*\s*")
CLOSING_FENCE = "```"
# The two halves of one UTF-16 character, such as an emoji, in either byte order.
_SURROGATE_PAIR = re.compile(rb"(?s).[\xd8-\xdb].[\xdc-\xdf]|[\xd8-\xdb].[\xdc-\xdf].")


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `Pairs.CSV.gz`."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as raw:
            magic = raw.peek(10)
            decompress = next(
                (f for pattern, f in _DECOMPRESSORS.items() if re.match(pattern, magic)), None
            )
            yield decompress(raw) if decompress else raw
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Line ends stay as the file has them."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, newline="") as text:
            yield text
    except UnicodeError as error:
        where = ""
        with (
            suppress(UnicodeError),
            open_bytes(path) as raw,
            io.TextIOWrapper(raw, codec, "replace") as text,
        ):
            lines = enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1)
            where = next((f"Line {n} of " for n, line in lines if "\ufffd" in line), "")
        raise InputError(
            f"{where}{path} is not {encoding} text: the file mixes encodings or is damaged. "
            "Save it again as UTF-8, or give --encoding."
        ) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines, without the Ctrl-Z that ends a DOS file. One over `MAX_LINE` is an error."""
    with open_text(path, encoding) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"Line {number} of {path} is longer than the limit of {MAX_LINE:,} "
                    "characters. Save the file with one row a line."
                )
            if line != "\x1a":
                yield line


def detect_encoding(path: Path, named: str | None) -> str:
    """A Unicode encoding or Windows-1252. Other code pages look too alike to be guessed."""
    if named:
        try:
            "".encode(named)
            return codecs.lookup(named).name
        except LookupError:
            raise InputError(f"{named!r} is no encoding. Try utf-8 or cp1252.") from None
    sample, candidates = _sample(path)
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=candidates, threshold=100, preemptive_behaviour=False
    )
    # How garbled the text is in each encoding. Bytes that are valid UTF-8 are UTF-8.
    mess = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    if not sample or "utf_8" in mess:
        return "utf-8"
    best = min(candidates, key=lambda name: mess.get(name, math.inf))
    if "utf_8" in candidates:
        _refuse_mixed_encodings(path)
    if best in _RIVALS or best not in mess:
        raise InputError(
            f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as CSV in UTF-8, or name "
            "its encoding, such as --encoding cp1251 for Cyrillic."
        )
    return codecs.lookup(best).name


def encoding_notes(found: list[str], named: str | None) -> tuple[str, ...]:
    """Turkish or Polish in its own code page can pass for Windows-1252, so that guess is told."""
    if named or "cp1252" not in found:
        return ()
    return ("read as Windows-1252: if letters look wrong, give --encoding",)


def _sample(path: Path) -> tuple[bytes, list[str]]:
    """The bytes that tell the encoding, and the candidates in order of preference."""
    with open_bytes(path) as raw:
        chunk = raw.read(_CHUNK)
        if chunk.count(0) * 5 > len(chunk) or chunk[:2] in (b"\xff\xfe", b"\xfe\xff"):
            end = 4098 if _SURROGATE_PAIR.match(chunk, 4094) else 4096
            return chunk[:end], ["utf_32", "utf_16", "utf_16_le", "utf_16_be"]
        line_length = 0
        while chunk and chunk.isascii() and line_length <= MAX_LINE:
            line_length = 0 if b"\n" in chunk or b"\r" in chunk else line_length + len(chunk)
            chunk = raw.read(_CHUNK)
        end = len(chunk)
        chunk += raw.read(300)
    # The words around the first bytes beyond ASCII, each passage ending on a whole character.
    found = re.finditer(rb"[\t-~]{0,30}[\x80-\xff][^\r\n\0]{0,200}[\x80-\xbf]{0,3}", chunk)
    passages = [passage[0] for passage in found if passage.start() < end]
    sample = b"\n".join(passages[:50])
    return sample, ["utf_8", "cp1252", *(_RIVALS if _UNLIKE_WESTERN.search(sample) else ())]


def _refuse_mixed_encodings(path: Path) -> None:
    first: dict[bool, int] = {}
    for number, line in enumerate(read_lines(path, "latin-1"), 1):
        if not line.isascii():
            is_utf8 = "\ufffd" not in line.encode("latin-1").decode(errors="replace")
            first.setdefault(is_utf8, number)
        if len(first) == 2:
            raise InputError(
                f"Line {first[False]} of {path} is not utf-8 text, but line {first[True]} is: the "
                "file mixes encodings. Save it again as UTF-8, or give --encoding."
            )
