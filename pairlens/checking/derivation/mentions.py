"""Where the sources and the question have a literal, and what they have in its place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate

from pairlens.text.literals import PLACEHOLDER, Literal, LiteralKind, find_literals

_WORD = re.compile(r"(?<![\w-])-{0,2}\w+(?:-\w+)*")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_LOCATION = re.compile(r"(?:[\w.~:*@%+-]|/|\{\w+\}|<[\w-]+>)+", re.ASCII)
_PLACE = re.compile(r"(?<=\w)(?:::\w.*|(?::\d+)+)$")
_PARAMETER = re.compile(r"\{\w+\}|<[\w-]+>|:\w+|\$\w+|[A-Z][A-Z_]+|\*")
_WITHIN_WORD = re.compile(r"[\w-][\w/-]|\w\.\w")
_SCHEME = re.compile(r"^(?:[a-z]+://)?(?:www\.)?", re.IGNORECASE)
_LOCATIONS = (LiteralKind.ADDRESS, LiteralKind.PATH, LiteralKind.EMAIL)
# Of the literals that could be meant, so many are compared letter by letter.
_MOST_COMPARED = 200

Route = tuple[str, ...]


def route_of(location: str) -> Route:
    """The host and the segments, without scheme, "www.", query and outer slashes."""
    path = re.split(r"[?#]", _SCHEME.sub("", location))[0].removeprefix("./")
    first, *rest = path.strip("/").split("/")
    return first.lower(), *rest


class Mentions:
    """What some texts write, with their markup: a link's address counts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = re.sub(r"\\(?=[_/*-])", "", "\n\n".join(texts)).replace("\\n", "\n")
        self._found: dict[str, list[str]] = {}

    @cached_property
    def _squeezed(self) -> tuple[str, set[int]]:
        """The text without whitespace, and the places where it had some."""
        words = self.text.split()
        return "".join(words), {0, *accumulate(map(len, words))}

    def has_copy(self, code: str) -> bool:
        """Whitespace apart. A copy neither starts nor stops within a word."""
        (text, gaps), ours = self._squeezed, "".join(Mentions([code]).text.split())
        at = text.find(ours)
        while at >= 0:
            ends = (at, at + len(ours))
            if all(end in gaps or not _WITHIN_WORD.match(text, end - 1) for end in ends):
                return True
            at = text.find(ours, at + 1)
        return False

    @cached_property
    def words(self) -> set[str]:
        """In lower case, but for short flags: -h is not -H. `--name` gives `name` too."""
        found = {*_WORD.findall(self.text)}
        found |= {word.lstrip("-") for word in found} | {word.strip("_") for word in found}
        return {word if re.fullmatch(r"-\w", word) else word.lower() for word in found}

    @cached_property
    def cased_words(self) -> set[str]:
        return {*re.findall(r"\w+", self.text)}

    @cached_property
    def locations(self) -> dict[Route, str]:
        """Each path, file, host and e-mail address, as it is written."""
        found = (own.strip(":").rstrip(".:") for own in _LOCATION.findall(self.text))
        # A place within a file, as in "app.py:12" and "test_app.py::test_start", names the file.
        found = (own for whole in found for own in dict.fromkeys((whole, _PLACE.sub("", whole))))
        found = (own.strip("*") if own.startswith("**") else own for own in found)
        return {
            route_of(own): own
            for written in found
            for own in [re.sub(r"^\w+:(?!//)", "", written)]
            if re.search(r"\w[./]|[./]\w", own)
        }

    @cached_property
    def literals(self) -> list[Literal]:
        return find_literals(self.text)

    def has_word(self, word: str) -> bool:
        return (word if re.fullmatch(r"-\w", word) else word.lower()) in self.words

    def following(self, command: tuple[str, ...]) -> list[str]:
        """The words and flags that come straight after this command."""
        words = r"\s+".join(map(re.escape, command))
        return self._all(rf"(?<![\w-]){words} +(-{{0,2}}[a-zA-Z][\w-]*)")

    def _all(self, pattern: str) -> list[str]:
        if pattern not in self._found:
            self._found[pattern] = re.findall(pattern, self.text)
        return self._found[pattern]

    @cached_property
    def numbers(self) -> set[str]:
        return {*re.findall(r"\d+", self.text)}

    @property
    def packages(self) -> list[str]:
        return self._all(r"\binstall (?:-\S+ )*([\w@][\w/-]*)")

    def parameters_of(self, function: str) -> list[str]:
        calls = self._all(rf"\b{re.escape(function)}\(([^()]*)")
        return re.findall(r"(\w+) ?[=:]", " ".join(calls))

    def has_number_for(self, key: str) -> bool:
        return bool(self._all(rf"(?<![\w-]){re.escape(key)}\W+(?:[A-Za-z]+\W+){{0,2}}\d"))

    def has_as_code(self, name: str) -> bool:
        is_key = re.search(rf"(?<![\w-]){re.escape(name)}(?:[=(:]| =)", self.text)
        return bool(is_key) or any(own.text == name for own in self.literals)

    def has(self, literal: Literal, asked: Mentions) -> bool:
        """A path's parameter, or the rest of a name with a given prefix, may come from `asked`."""
        text = literal.text
        if literal.kind is LiteralKind.LONG_WORD:
            return bool(re.search(rf"(?<![\w+/]){re.escape(text)}(?![\w+/=])", self.text))
        if literal.kind is LiteralKind.REFERENCE:
            pieces = "[ -]?".join(re.findall(r"[A-Z]+|\d+", text))
            return bool(re.search(rf"(?i)(?<![^\W_]){pieces}(?!\d)", self.text))
        if literal.kind in _LOCATIONS:
            return self._has_route(route_of(text), literal.kind, asked)
        if self.has_word(text):
            return True
        if re.fullmatch(r"-[A-Za-z]{2,4}", text):
            return all(self.has_word(f"-{letter}") for letter in text[1:])
        prefix, _, rest = text.partition("_")
        return bool(rest) and self.has_word(f"{prefix}_") and asked.has_word(rest)

    def _has_route(self, route: Route, kind: LiteralKind, asked: Mentions) -> bool:
        def fits(ours: Route, theirs: Route) -> bool:
            return len(ours) == len(theirs) and all(
                _is_segment(a, b, asked) for a, b in zip(ours, theirs, strict=True)
            )

        known = self.locations
        if route in known or any(fits(route, own) for own in known):
            return True
        if kind is LiteralKind.EMAIL:
            return False
        size = len(route)
        if kind is LiteralKind.PATH or size == 1:  # A folder, a file or a host of a known one.
            parts = (own[at : at + size] for own in known for at in range(len(own)))
            if any(fits(route, part) for part in parts):
                return True
            if size == 1 and any(re.search(rf"[@.]{re.escape(route[0])}$", r[0]) for r in known):
                return True
        # A base and an endpoint that are given apart, or a folder and the user's file.
        return any(
            any(fits(route[:cut], own[-cut:] if kind is LiteralKind.PATH else own) for own in known)
            and (
                any(fits(route[cut:], own) for own in known)
                or all(_is_users(segment, asked, kind) for segment in route[cut:])
            )
            for cut in range(1, size)
        )

    def nearest(self, literal: Literal) -> str:
        """The literal of its kind that is spelt most like it, if there is any."""
        found: Iterable[str]
        if literal.kind in _LOCATIONS:
            is_mail = literal.kind is LiteralKind.EMAIL
            found = (own.text for own in self.literals if own.kind is literal.kind)
            found = [*found] or [
                own for own in self.locations.values() if ("@" if is_mail else "/") in own
            ]
        elif literal.kind is LiteralKind.PACKAGE:
            found = self.packages
        elif literal.kind is LiteralKind.FLAG:
            found = _FLAG.findall(self.text)
        elif literal.kind is LiteralKind.SUBCOMMAND:
            found = [own for own in self.following(literal.command) if own[0] != "-"]
        else:
            found = (own.text for own in self.literals if own.kind is literal.kind)
        ours = literal.text[:200].lower()
        rivals = sorted({*found}, key=lambda own: (-len({*own.lower()} & {*ours}), own))
        return max(
            rivals[:_MOST_COMPARED],
            key=lambda own: SequenceMatcher(None, ours, own[:200].lower()).ratio(),
            default="",
        )


def _is_users(segment: str, asked: Mentions, kind: LiteralKind = LiteralKind.PATH) -> bool:
    """Any question has words such as "reset", so in an address only a code counts as the user's."""
    if _PARAMETER.fullmatch(segment):
        return True
    is_given = bool(re.search(rf"(?i)(?<!\w){re.escape(segment)}(?!\w)", asked.text))
    return is_given and bool(re.search(r"\d" if kind is LiteralKind.ADDRESS else r"[\d.]", segment))


def _is_segment(ours: str, theirs: str, asked: Mentions) -> bool:
    if ours.lower() == theirs.lower():
        return ours == theirs or not any(map(str.isdigit, ours))
    if _PARAMETER.fullmatch(theirs) and theirs != "*":
        is_made_up = any(map(str.isdigit, ours)) and not re.search(r"\d", asked.text)
        is_open = _PARAMETER.fullmatch(ours) or PLACEHOLDER.search(ours)
        return bool(is_open or is_made_up or ours.lower() in asked.text.lower())
    if re.search(r"[*{<]", theirs) and re.search(r"\w\w", re.sub(r"\{\w+\}|<[\w-]+>", "", theirs)):
        return fnmatchcase(ours, re.sub(r"\{\w+\}|<[\w-]+>", "*", theirs))
    # The manual's own example of an id.
    is_id = re.fullmatch(r"[A-Za-z]{0,4}[_-]?\d{2,}\w*", theirs)
    return bool(is_id) and _is_users(ours, asked, LiteralKind.ADDRESS)


@lru_cache(maxsize=8)
def mentions_of(*texts: str) -> Mentions:
    return Mentions(texts)
