"""Opens a file as bytes or text, with decompression and encoding detection."""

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
def open_text(path: Path, encoding: str, newline: str | None = "") -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, newline=newline) as text:
            yield text
    except UnicodeError as error:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, "replace") as text:
            numbered = enumerate(read_lines(text, path), 1)
            number = next((n for n, line in numbered if "\ufffd" in line), 1)
        raise InputError(
            f"Line {number} of {path} is not {encoding} text: the file mixes encodings or is "
            "damaged. Save it again as UTF-8."
        ) from error


def read_lines(text: IO[str], path: Path) -> Iterator[str]:
    """The lines, without the Ctrl-Z that ends a DOS file. One over `MAX_LINE` is an error."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(
                f"Line {number} of {path} is longer than the limit of {MAX_LINE:,} characters. "
                "Save the file with one row a line."
            )
        if line != "\x1a":
            yield line


def without_code_fence(lines: Iterable[str]) -> Iterator[str]:
    """The lines, without the Markdown code fence around them, if there is one."""
    fenced = False
    for number, line in enumerate(lines):
        if number == 0 and OPENING_FENCE.fullmatch(line):
            fenced = True
        elif not (fenced and line.rstrip() == CLOSING_FENCE):
            yield line


def mixed_encoding_notes(path: Path) -> tuple[str, ...]:
    """For a file read as Windows-1252: a note on its first line that is really UTF-8."""
    with open_text(path, "latin-1") as text:
        for number, line in enumerate(read_lines(text, path), 1):
            if not line.isascii() and "\ufffd" not in line.encode("latin-1").decode(
                errors="replace"
            ):
                return (f"line {number} looks like UTF-8 in a cp1252 file, and may be garbled",)
    return ()


def detect_encoding(path: Path, named: str | None) -> str:
    if named:
        try:
            "".encode(named)
            return codecs.lookup(named).name
        except LookupError:
            raise InputError(f"{named!r} is no encoding. Try utf-8 or cp1252.") from None
    sample = _encoding_sample(path)
    wide = _is_utf16_or_32(sample)
    allowed = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=allowed, threshold=0.2 if wide else 100, preemptive_behaviour=False
    )
    # Bytes that are valid UTF-8 are UTF-8, however odd the text looks.
    best = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if best is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    return "utf-8" if best.encoding == "ascii" else codecs.lookup(best.encoding).name


def _is_utf16_or_32(start: bytes) -> bool:
    return start.count(0) * 5 > len(start) or start[:2] in (b"\xff\xfe", b"\xfe\xff")


def _encoding_sample(path: Path) -> bytes:
    """The start of a UTF-16 or UTF-32 file. Otherwise the first non-ASCII text, however late."""
    with open_bytes(path) as raw:
        chunk = raw.read(_CHUNK)
        if _is_utf16_or_32(chunk):
            return chunk[: 4098 if _SURROGATE_PAIR.match(chunk, 4094) else 4096]
        line_length = 0
        while chunk and chunk.isascii() and line_length <= MAX_LINE:
            line_length = 0 if b"\n" in chunk or b"\r" in chunk else line_length + len(chunk)
            chunk = raw.read(_CHUNK)
        line = re.search(rb"[\x80-\xff][^\n]{0,2000}[\x80-\xbf]{0,3}", chunk + raw.read(2004))
        return line[0].replace(b"\0", b"") if line else b""
