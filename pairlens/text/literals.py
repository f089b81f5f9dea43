"""Literals: the parts of a text that are right only letter for letter, such as a flag or a link."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from pairlens.records import Span
from pairlens.text import syntax
from pairlens.text.fences import code_blocks
from pairlens.text.long_words import long_words


class LiteralKind(StrEnum):
    ADDRESS = "address"
    EMAIL = "email"
    PATH = "path"
    FLAG = "flag"
    SUBCOMMAND = "subcommand"
    NAME = "name"  # Of a command, a key, a parameter, a function or a variable.
    PACKAGE = "package"
    REFERENCE = "reference"  # The code of an order or a ticket.
    LONG_WORD = "long word"


class Literal(NamedTuple):
    """`command` has the words that lead up to a flag or a subcommand, a parameter's function, or
    a path's HTTP method.

    One that `may_be_sample` stands where writers make up a value, as an argument does.
    """

    text: str
    start: int
    kind: LiteralKind
    command: tuple[str, ...] = ()
    may_be_sample: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_REST = r"(?:[\w\-.~:/?#@!$&*+,;=%]|\([\w-]*\)|\{\w+\}|<[\w-]+>)"
_END = r"(?<![.,;:!?*_~])"
_SEGMENT = r"(?:[\w.*@:~$-]|\{\w+\}|<[\w-]+>)+"
_EXTENSIONS = "ya?ml|toml|json|ini|conf|cfg|env|lock|log|txt|csv|xml|py|[jt]sx?|css|sh|sql|md|pdf"
_LOCATIONS = (
    rf"(?P<email>(?<![\w.+-])\w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)*\.[a-z]{{2,}}\b)"
    rf"|(?P<address>(?:\b[a-z]{{2,10}}://|\bwww\.){_REST}+{_END}"
    rf"|(?<![\w./@-])(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|gov|edu)\b(?![(-]|\.\w)"
    rf"(?:(?::\d+|/){_REST}*{_END})?)"
)
_FILE = rf"(?<![\w./*-])[\w*-][\w.*-]*\.(?:{_EXTENSIONS})\b(?![(.]\w|\()"
_PROSE = re.compile(
    rf"{_LOCATIONS}|(?P<path>(?<![^\s(\"'])(?:(?:~|\.\.?)/|/(?=[a-z.][\w.-]+/)|\.(?=[a-z]+/))"
    rf"{_SEGMENT}(?:/{_SEGMENT})*{_END}|(?<!\S)(?=[a-z]){_FILE})"
    r"|(?P<flag>(?<![^\s(\"'])--[a-z][a-z\d-]*[a-z\d](?![\w-]))"
    r"|(?P<name>\b[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+\b|\b[A-Za-z]\w+(?=\(\)))"
    r"|(?P<reference>(?<![\w-])[A-Z]{1,5}-?\d{3,}(?:-?[A-Z\d]+)*\b)",
    re.ASCII,
)
# Amounts and periods that look like references.
_NO_REFERENCE = re.compile(r"(?:USD|EUR|GBP|CHF|JPY|INR|AUD|CAD|RM|R|[FC]Y|AD|Q|H)-?\d+[KMB]?")
_INLINE = re.compile(r"(?<!`)(`{1,3})([^`\n]+)\1(?!`)|<(code)>([^<\n]+)</code>")
_TOKEN = re.compile(
    r"(?P<comment>(?<!\S)(?:#|//)(?:\s.*|!.*|$)|/\*.*?\*/|^\s*-- .*)"
    r"|(?P<placeholder><[\w .|/-]+>|\$\{?\w+\}?|\{\{.*?\}\})"
    rf"|{_LOCATIONS}"
    r"""|(?P<string>(?:\b[fr])?(?:"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'))"""
    r"|(?P<flag>(?<![^\s\[|])--?[A-Za-z][\w-]*)"
    rf"|(?P<path>(?<![\w)\]<])(?:[\w.@~-]*(?:/{_SEGMENT})+/?)|{_FILE})"
    r"|(?P<number>\d[\w.:-]*)|(?P<name>[A-Za-z_]\w*(?:-\w+)*)|(?P<stop>&&|\|\|?|;)",
    re.ASCII,
)
PLACEHOLDER = re.compile(
    r"(?i:(?:^|[\W_])(?:your|my|some|foo|bar|xxx+|placeholder|path/to|localhost)(?:[\W_]|$))"
    r"|^(?:your|my)[A-Z]|127\.0\.0\.1"
)
_DEFINITION = re.compile(
    r"\b(?:def|class|function|func|fn|const|let|var|as|AS|for|lambda|catch)[ (]+([\w, {}\[\]]+)"
    r"|\b(?:def|function) \w*\(([^)]*)\)|\(([\w, ]*)\) ?=>|(\w+) ?=>"
    r"|^[ \t]*([\w, ]+?) :?= (?:await |new )?[\w.]+\(",
    re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"^[ \t]*([\w., ]+?)(?:: [\w\[\]]+)? ?:?=(?!=)(?!.*,\s*$)", re.MULTILINE)
_COMMAND_LINE = re.compile(r"\s*(?:[$>] )?(?:[A-Z_]+=\S* )*[a-z./][\w./-]*(?:\s*$| +[^\s=:({])")
_OPEN_CALL = re.compile(r"(\w+)\([^()]*$")
_IMPORT = re.compile(r"\b(?:import|from|require\()\s*$")
_DIRECTIVE = re.compile(r"\s*(?:#|//|--) ?(?=[a-z][\w-]*:)")
# Of a longer line, which no person wrote, only the start is read.
_LONGEST_LINE = 2000


def code_spans(text: str) -> list[tuple[Span, str | None]]:
    """The code within fences, with its language's tag, and the inline code, with None."""
    blocks = list(code_blocks(text))
    found: list[tuple[Span, str | None]] = [(block.code, block.tag) for block in blocks]
    prose = blanked(text, [block.span for block in blocks])
    return found + [(own.span(2 if own[2] else 4), None) for own in _INLINE.finditer(prose)]


def blanked(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces += [text[done:start], " " * (end - max(start, done))]
        done = max(end, done)
    return "".join([*pieces, text[done:]])


def find_literals(text: str) -> list[Literal]:
    """Of a text with its markup. Plain syntax, placeholders and the code's own names are none."""
    found = [Literal(text[a:b], a, LiteralKind.LONG_WORD) for a, b in long_words(text)]
    apart = (own for own in found if not re.search(r"://\S*$", text[: own.start][-300:]))
    text = blanked(text, [(own.start, own.end) for own in apart])
    spans = code_spans(text)
    for (start, end), tag in spans:
        found += literals_of_code(text[start:end], tag, start)
    for own in _PROSE.finditer(blanked(text, [span for span, _ in spans])):
        if not _NO_REFERENCE.fullmatch(own[0]):
            found.append(Literal(own[0], own.start(), LiteralKind(own.lastgroup or "")))
    return sorted((own for own in found if not _is_anyones(own)), key=lambda own: own.start)


def _is_anyones(literal: Literal) -> bool:
    """Whether it is a placeholder, or the same everywhere."""
    text = literal.text
    if literal.kind is LiteralKind.ADDRESS:  # A link is followed as it stands, "my" and all.
        host = text.split("://")[-1].split("/")[0]
        return "." not in host or bool(PLACEHOLDER.search(host.removeprefix("my.")))
    is_named = literal.kind not in (LiteralKind.FLAG, LiteralKind.LONG_WORD)
    is_special = text.startswith("__") and text.endswith("__")
    return text in syntax.COMMON or is_special or (is_named and bool(PLACEHOLDER.search(text)))


def _without_standard_names(code: str) -> str:
    """Blanks the parameters of standard functions, and the members of what those return."""
    libraries = "|".join(syntax.LIBRARIES)
    results = re.findall(rf"(\w+) = (?:await )?(?:(?:{libraries})\.|fetch\(|open\()", code)
    spans, calls = [], list[bool]()
    for token in re.finditer(r"(?<![\w.])([\w.]*)(\(|(?==[^=]|: ))|\)|(?<![\w.])\w+\.\w+", code):
        owner, _, member = (token[1] or token[0]).lower().partition(".")
        if token[0].partition(".")[0] in results and member:
            spans.append((token.start(), token.end() - bool(token[2])))
        if token[2]:
            is_standard = owner in syntax.LIBRARIES or (owner in syntax.KEYWORDS and not member)
            calls.append(is_standard and owner != "json")  # What it is given is a request's body.
        elif token[0] == ")":
            del calls[-1:]
        elif token[1] and calls and calls[-1]:
            spans.append(token.span())
    return blanked(code, spans)


def literals_of_code(code: str, tag: str | None, offset: int = 0) -> Iterator[Literal]:
    """`tag` names the language of a block. Inline code has None."""
    if "\n" not in code.strip() and (directive := _DIRECTIVE.match(code)):
        words = re.compile(r"(?<![\w-])[a-z][\w-]*").finditer(code, directive.end())
        yield from (Literal(own[0], offset + own.start(), LiteralKind.NAME) for own in words)
        return
    code = blanked(code, [own.span() for own in re.finditer(r'(?s)""".*?"""|/\*.*?\*/', code)])
    code = re.sub(r"\\\r?\n", lambda own: " " * len(own[0]), code)
    code = _without_standard_names(code) if tag in syntax.PROGRAM_TAGS else code
    lines = [(own.start(), own[0][:_LONGEST_LINE]) for own in re.finditer(r"[^\n]+", code)]
    defining = [_DEFINITION, _ASSIGNMENT] if tag in syntax.PROGRAM_TAGS else [_DEFINITION]
    defined = {
        name
        for pattern in defining
        for _, line in lines
        for own in pattern.finditer(line)
        for name in re.findall(r"\w+", own[own.lastindex or 0])
    } | {*re.findall(r"\$\{?(\w+)", code)}
    if re.search(r"(?m)^\$ ", code):  # The lines without a prompt are output.
        lines = [own for own in lines if own[1].startswith("$ ")]
    for start, line in lines:
        may_be_shell = not tag or tag in syntax.SHELL_TAGS or tag == "text"
        is_program = re.match(r"\s*(?:import|from|def|class|const|let|return|await|new)\b", line)
        is_call = re.match(r"""[^"']*\w\(""", line)
        is_command = may_be_shell and _COMMAND_LINE.match(line) and not (is_program or is_call)
        read = _of_command(line) if is_command else _of_expression(line, tag)
        for own in read:
            is_made_up = own.may_be_sample and tag in syntax.PROGRAM_TAGS
            if not (own.text in defined or is_made_up):
                yield own._replace(start=own.start + start + offset)


def _of_string(token: re.Match[str]) -> Iterator[Literal]:
    """A key, a header, a location or one word. Any other string is the writer's own."""
    start = token.start() + 1 + token[0][0].isalpha()
    line, inside = token.string, token.string[start : token.end() - 1]
    is_named = _IMPORT.search(line, 0, token.start()) or re.match(r"\s*:", line[token.end() :])
    if is_named and re.fullmatch(r"[a-z]+", inside):
        yield Literal(inside, start, LiteralKind.NAME)
        return
    # A name with hyphens is no key of an interface, but one of the writer's things.
    if re.match(r"'[a-z]+-[a-z-]+':", line[token.start() :]):
        return
    if header := re.match(r"[A-Z]\w*(?:-\w+)+(?=: )", inside):
        found = [Literal(header[0], 0, LiteralKind.NAME)]
    elif re.match(r"\s*\[?\{\s*\"", inside):
        found = list(_of_expression(inside, "json"))
    elif " " in inside or "*" in inside:
        found = []
    else:
        found = [
            own._replace(may_be_sample=not is_named and own.kind is not LiteralKind.ADDRESS)
            for own in _of_expression(inside, None)
        ]
    yield from (own._replace(start=own.start + start) for own in found)


def _of_command(line: str) -> Iterator[Literal]:
    command: list[str] = []
    is_open = True  # Whether a word may still be a subcommand.
    for token in _TOKEN.finditer(line):
        text, group, start = token[0], token.lastgroup or "", token.start()
        is_standard = bool(command) and command[0] in syntax.TOOLS
        is_package = len(command) == 2 and command[0] in syntax.INSTALLERS and is_open
        is_package = is_package and command[1] in ("install", "add", "i")
        is_value = line[start - 1 : start] in ("=", ".", ":") or line[token.end() :][:1] == "."
        if group == "stop" or line[start - 3 : start] == "-- ":
            command, is_open = [text] * (group == "name"), True
        elif group == "string":
            yield from _of_string(token)
        elif group == "flag":
            yield Literal(text, start, LiteralKind.FLAG, tuple(command), is_standard)
            is_open = is_package and text not in ("-r", "-e")
        elif group in ("address", "email", "path"):
            is_sample = bool(command) and group != "address" and not is_package
            yield Literal(text, start, LiteralKind(group), may_be_sample=is_sample)
            is_open = False
        elif group != "name":
            is_open = is_open and not command
        elif not command and text in syntax.LAUNCHERS:
            continue
        elif is_package:
            if not is_value or line[start - 1] == " ":
                yield Literal(text, start, LiteralKind.PACKAGE)
        elif line[token.end() :][:1] == "=" and text.isupper():
            yield Literal(text, start, LiteralKind.NAME)
        elif not command and line[start - 1 : start] != "=":
            command.append(text)
            if text not in syntax.TOOLS and text not in syntax.KEYWORDS | syntax.LIBRARIES:
                yield Literal(text, start, LiteralKind.NAME)
        elif " " not in line.strip() and line[start - 1] == ".":
            if command[0] not in syntax.LIBRARIES:
                yield Literal(text, start, LiteralKind.NAME)
        elif is_open and text.islower() and not is_value:
            if not is_standard or len(command) == 1:
                yield Literal(text, start, LiteralKind.SUBCOMMAND, tuple(command), is_standard)
            command.append(text)
        elif text not in syntax.HTTP_METHODS and not is_standard:
            yield Literal(text, start, LiteralKind.NAME, may_be_sample=True)
            is_open = False


def _of_expression(line: str, tag: str | None) -> Iterator[Literal]:
    """A line of a program, a query, a request or a file of settings."""
    method = next((word for word in line.split()[:1] if word in syntax.HTTP_METHODS), "")
    is_alone = bool(re.fullmatch(r"\s*[\[@$]*[\w./~*:@-]+\]*\s*", line))
    is_standard = False
    for token in _TOKEN.finditer(line):
        text, group, start = token[0], token.lastgroup or "", token.start()
        before, after = line[:start], line[token.end() :]
        if group == "string":
            yield from _of_string(token)
        elif group in ("address", "email", "path", "flag") and not text.startswith("HTTP/"):
            is_sample = group in ("path", "email") and not (is_alone or method)
            yield Literal(text, start, LiteralKind(group), (method,) * bool(method), is_sample)
        elif group == "name":
            is_member = before.endswith(".")
            is_standard = is_standard if is_member else text.lower() in syntax.LIBRARIES
            is_key = re.match(r" ?(?:=(?![=>])|:(?!:))", after) and not before.endswith("[")
            is_key = is_key and not re.search(r"\w: $", before)  # A type, as in `n: int = 1`.
            is_keyword = text.lower() in syntax.KEYWORDS and not (is_key and text.islower())
            is_keyword |= text in ("else", "try", "except", "finally", "self", "default") and (
                after.strip() == ":"
            )
            if is_keyword or text == method or (is_standard and not is_key):
                continue
            is_used = is_key or is_member or after.startswith("(") or _IMPORT.search(before)
            is_query = text.isupper() and len(text) > 2 and not re.search(r"[=:(,] ?$", before)
            is_label = text.isalpha() and text.istitle()  # Perhaps of a button.
            is_column = tag == "sql" and "_" in text
            is_sure = is_used or is_query or is_column or (is_alone and not tag and not is_label)
            is_sure = is_sure or (is_alone and before.endswith("[") and tag in ("toml", "ini"))
            # Any other name in a program is a variable of the writer's.
            if is_sure or not (tag in syntax.PROGRAM_TAGS or re.search(r"\(|<\w.*=", line)):
                callee = tuple(_OPEN_CALL.findall(before[-200:])) if is_key else ()
                yield Literal(text, start, LiteralKind.NAME, callee, not is_sure)
