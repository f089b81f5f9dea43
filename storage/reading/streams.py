"""Opens a file as bytes or text, with decompression and encoding detection."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from pairlens.errors import InputError
from pairlens.storage.cells import SURROGATE

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_AROUND_NON_ASCII = re.compile(rb"[ -~]{0,30}[\x80-\xff][^\r\n]{0,200}")
# A word without ASCII letters, or a symbol inside a word.
_UNLIKE_WESTERN = re.compile(rb"[\x80-\xff]{3}|[A-Za-z][\xa1-\xbf][a-z]")
# The start of a UTF-8 character, undecoded, as the very end of a file.
_CUT_CHARACTER = re.compile(r"[\udcc2-\udcf4][\udc80-\udcbf]{0,2}\Z")
# In characters. A small compressed file can expand to a line that would fill the memory.
MAX_LINE = 120_000_000
OPENING_FENCE = re.compile(r"```\w*\s*")
CLOSING_FENCE = "```"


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


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines with their ends, without the Ctrl-Z that ends a DOS file."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    remedy = "the file mixes encodings or is damaged. Save it again as UTF-8, or give --encoding."
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, "surrogateescape", "") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"Line {number} of {path} is longer than the limit of {MAX_LINE:,} "
                        "characters. Save the file as CSV or JSON Lines, with one row a line."
                    )
                line = _without_cut_character(line)
                if not line.isascii() and SURROGATE.search(line):  # A byte was not decoded.
                    raise InputError(f"Line {number} of {path} is not {encoding} text: {remedy}")
                if line != "\x1a":
                    yield line
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text: {remedy}") from error


def _without_cut_character(line: str) -> str:
    """The last record of a log may be half written. It is then malformed, but the file is not."""
    is_cut = line.startswith("{") and not line.endswith("\n")
    return _CUT_CHARACTER.sub("", line) if is_cut else line


def detect_encoding(path: Path, named: str | None) -> str:
    """A Unicode encoding or Windows-1252. Other code pages look too alike to be guessed."""
    if named:
        try:
            "".encode(named)
            return codecs.lookup(named).name
        except LookupError:
            raise InputError(f"{named!r} is no encoding. Try utf-8 or cp1252.") from None
    with open_bytes(path) as raw:
        unicode = json.detect_encoding(raw.read(4))
    if unicode != "utf-8":  # The first bytes tell.
        return unicode.removesuffix("-sig")
    sample: list[bytes] = []
    for line in read_lines(path, "latin-1"):
        if not line.isascii():
            decoded = line.encode("latin-1").decode(errors="surrogateescape")
            if not SURROGATE.search(_without_cut_character(decoded)):
                return "utf-8"  # Reading will name any line that is not.
            if len(sample) < 100:
                sample += _AROUND_NON_ASCII.findall(line.encode("latin-1"))[:100]
    if not sample:
        return "utf-8"
    if not _reads_as_windows_1252(b"\n".join(sample)):
        raise InputError(
            f"{path} is not Unicode, and does not look like Windows-1252. Save it as CSV in UTF-8, "
            "or name its encoding: --encoding cp1252 for Western Europe, cp1250 for Central "
            "Europe, cp1251 for Cyrillic."
        )
    return "cp1252"


def _reads_as_windows_1252(sample: bytes) -> bool:
    """Odd text must read no better in two rivals, which stand for all other code pages."""
    rivals = ["cp1250", "cp1251"] if _UNLIKE_WESTERN.search(sample) else []
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=["cp1252", *rivals], threshold=100, preemptive_behaviour=False
    )
    garbled = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    return "cp1252" in garbled and garbled["cp1252"] == min(garbled.values())


def encoding_notes(found: list[str], named: str | None) -> tuple[str, ...]:
    """Turkish or Polish in its own code page can pass for Windows-1252, so that guess is told."""
    if named or "cp1252" not in found:
        return ()
    return ("read as Windows-1252: if letters look wrong, give --encoding",)
