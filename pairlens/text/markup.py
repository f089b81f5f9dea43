"""A text without its markup: HTML, Markdown, list markers, citations, LaTeX and terminal codes.

Each character that is left knows its place in the text as it was given. Code stays as it is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pairlens.text.english import English

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A span of the text, and what stands in its place.
Edit = tuple[int, int, str]

# ECMA-48: a control sequence such as a colour, a title or a link, and the short escapes.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b\[|\x9b(?=\d))[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|\x1b(?:[()][0-B]|[78=>])?"
)
_JIRA = re.compile(
    r"^h(?P<level>[1-6])\. +|^bq\. +|^(?P<header>\|\|[^\n]+\|\|)(?=\r?$)"
    r"|\{(?:color|code|noformat|quote|panel)(?::[^{}\n]{0,200})?\}|\{[*_]\}"
    r"|!(?:https?://)?[\w ./%()-]{1,200}\.(?i:png|jpe?g|gif|svg|bmp|webp)(?:\|[^!\n]{0,200})?!"
    r"|\[(?P<label>[^\[\]|\n]{1,300})\|(?:https?|mailto):[^\[\]\n]{1,2000}\]"
    r"|\{\{(?P<code>[^{}\s](?:[^{}\n]{0,300}[^{}\s])?)\}\}",
    re.MULTILINE,
)
_BARS = re.compile(r"\|\|(?=[^\r\n])")
_INLINE_SIGNS = re.compile(r"[<*_`\\~]|&#?\w+;|\]\(")
_OTHER_SIGNS = re.compile(
    r"[\[【$\\|\n]|^\s*(?:[-*+•–#>]|\(?\w{1,2}[.)]\s)"
    r"|\( ?(?i:source|doc|passage|context|chunk|see|from)"
)
# All markup has one of these signs or openings. Most texts have none, and are left at once.
_ANY_SIGN = re.compile(r"[\x1b\x9b{!<*_`\\~&\[【$|\n(]")
_ANY_OPENING = re.compile(r"\s*(?:[-+•–#>]|\w{1,2}[.)]\s)")
_BLOCK_TAGS = set(
    "p div br hr li ul ol dl dt dd h1 h2 h3 h4 h5 h6 tr table thead tbody blockquote pre section "
    "article header footer nav main html body head title figure figcaption details summary".split()
)
_INLINE_TAGS = set(
    "a b i u s em strong span font code tt kbd mark small big sub sup img td th abbr cite q del "
    "ins strike center meta link style script o:p".split()
)
_TAG = re.compile(r"<(/?)([\w:]+)([^>]*)>")
_LAYOUT_TAG = re.compile(
    r"<(/?)(h[1-6]|[uo]l|li|table|thead|tbody|t[rdh])\b[^<>]*>\s*", re.IGNORECASE
)
_OFFICE_TAG = re.compile(r"</?[ovw]:\w+[^<>]*>")
_PYTHON_NAMES = {*dir(type), *dir(int), *dir(list), "__main__", "__file__", "__all__", "__next__"}
_LINK_END = re.compile(r"\]\((?:[^()]|\([^()]*\))*\)|>")
_FENCE = re.compile(r"^ *(```+)[\w+#-]* *\r?\n(.*?)^ *\1", re.MULTILINE | re.DOTALL)
_CITATION = re.compile(
    r"(?:【[^】\n]{1,80}】|\[(?:\^\w{1,12}\^?|[1-9]\d{0,2}(?: ?[,;–-] ?\d{1,3}){0,9}"
    r"|citation needed"
    r"|(?:doc|document|source|ref|context|chunk|passage|cite)s?[ _:#-]{0,2}\d[^\]\n]{0,30}"
    r"|(?:source|cite): [^\]\n]{1,80}"
    r"|[^\]\[\n]{1,80}\.(?:pdf|docx?|txt|md|html?|pptx?)\b[^\]\n]{0,30})\]"
    r"|\( ?(?:(?:see |from )?(?:source|doc|document|passage|context|chunk)s? ?\d{1,3}"
    r"(?:(?:,|,? and| &) (?:[a-z]{3,8} )?\d{1,3}){0,9}|sources?: [^)\n]{1,80})\))"
    r"(?:,? ?(?=[\[【]))?",
    re.IGNORECASE,
)
# Marks are written with English words in every language. These may stand before a source's name.
SOURCE_NAMING = (
    rf"(?:{'|'.join(sorted(English.SOURCE_WORDS))}|ref|cite|id)s?(?![a-z])[ _:#-]{{0,2}}"
)
# Brackets hold a mark after "according to", either after "return", and a value after "is".
BEFORE_MARKS, BEFORE_EITHER = English.CITING_WORDS, English.NOUNS_BEFORE_VALUES
BEFORE_VALUES = English.BEFORE_BRACKETED_VALUES - BEFORE_MARKS - BEFORE_EITHER
# A footnote's number as a link, or raised after a sentence's end.
_FOOTNOTE = re.compile(r"\[\d{1,3}\]\(https?://[^()\s]*\)|(?<=[.,;!?])<sup>[\d, ]{1,12}</sup>")
_STRUCK = re.compile(r"<(del|s|strike)>[^<>\n]*</\1>|(?<!\S)~~[^~\s][^~\n]*~~", re.IGNORECASE)
_FRACTION = re.compile(r"\\[dt]?frac\{(\w+)\}\{(\w+)\}")
_LAST_WORD = re.compile(r"(\w+|\S)?(\s*)\Z")
_MATH = re.compile(r"(\$\$?)(?=\S)([^$\n]{0,200}?\S)\1(?!\d)")
_LATEX_WRAPPER = re.compile(r"\\(?:boxed|text|textbf|mathrm|mathbf)\{((?:[^{}]|\{[^{}]*\})*)\}")
LINE_MARKER = re.compile(
    r"^[ \t]*(?:(?P<heading>#{1,6})(?= +[^\sa-z])|>+(?= +[^\s\d$])|[-*+•–](?: \[[ xX]\])?"
    r"|\(?(?P<count>\d{1,2}|[a-z](?=\)))[.)])[ \t]+(?=\S)",
    re.MULTILINE,
)
_RULE = re.compile(r"^[ \t|:]*(?:---|===|\*\*\*|___)[-=*_ \t|:]*\r?$", re.MULTILINE)
_TABLE_ROW = re.compile(r"^[ \t]*\|.*\|[ \t]*\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Cleaned:
    """Character `n` of `text` comes from `starts[n]` up to `ends[n]` of the given text."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def unchanged(cls, text: str) -> Cleaned:
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def given(self, start: int, end: int) -> tuple[int, int]:
        """A span of `text`, as a span of the given text."""
        return (self.starts[start], self.ends[end - 1]) if start < end else (0, 0)

    def edited(self, edits: Iterable[Edit], spared: Sequence[range] = ()) -> Cleaned:
        """Leaves out the edits that overlap an earlier one, or begin in a `spared` given span."""
        pieces, starts, ends, done = [], list[int](), list[int](), 0
        for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start < done or start == end or any(self.starts[start] in span for span in spared):
                continue
            pieces += [self.text[done:start], new]
            starts += [*self.starts[done:start], *[self.starts[start]] * len(new)]
            ends += [*self.ends[done:start], *[self.ends[end - 1]] * len(new)]
            done = end
        if not pieces:
            return self
        text = "".join([*pieces, self.text[done:]])
        return Cleaned(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


@lru_cache(maxsize=64)
def clean(text: str, keep_layout: bool = False) -> Cleaned:
    """With `keep_layout`, lists, headings and tables stay, and HTML's become Markdown's."""
    if not (_ANY_SIGN.search(text) or _ANY_OPENING.match(text)):
        return Cleaned.unchanged(text)
    shown = Cleaned.unchanged(text).edited(
        [*((*found.span(), "") for found in _TERMINAL_CODE.finditer(text)), *_jira(text)]
    )
    if shown.text == text:
        return _without_markup(text, keep_layout)
    cleaned = _without_markup(shown.text, keep_layout)
    starts = [shown.starts[start] for start in cleaned.starts]
    return Cleaned(cleaned.text, starts, [shown.ends[end - 1] for end in cleaned.ends])


def _jira(text: str) -> Iterator[Edit]:
    """Jira's wiki markup, as Markdown writes it."""
    for found in _JIRA.finditer(text):
        if level := found["level"]:
            yield *found.span(), "#" * int(level) + " "
        elif header := found["header"]:
            cells = header.count("||") - 1
            yield from ((*bars.span(), "|") for bars in _BARS.finditer(text, *found.span()))
            yield found.end() - 2, found.end(), "|\n" + "|---" * cells + "|"
        elif name := found.lastgroup:
            ticks = "`" if name == "code" else ""
            yield found.start(), found.start(name), ticks
            yield found.end(name), found.end(), ticks
        else:
            yield *found.span(), ""


def _without_markup(text: str, keep_layout: bool) -> Cleaned:
    cleaned, code = Cleaned.unchanged(text), list[range]()
    if _INLINE_SIGNS.search(text):
        layout = _html_layout(text) if keep_layout else ()
        cleaned = cleaned.edited([*layout, *_inline_edits(text, code)], code)
    if _OTHER_SIGNS.search(cleaned.text):
        plain = cleaned.text
        tables = () if keep_layout else _tables(plain)
        cleaned = cleaned.edited([*_citations(plain), *_latex(plain), *tables], code)
        if not keep_layout:
            cleaned = cleaned.edited(_line_markers(cleaned.text), code)
    return cleaned


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough").disable(["newline", "text_join"])


def _inline_edits(text: str, code: list[range]) -> Iterator[Edit]:
    """Also adds the spans of code to `code`."""
    for pattern in (_OFFICE_TAG, _FOOTNOTE, _STRUCK):
        yield from ((*found.span(), "") for found in pattern.finditer(text))
    done = 0
    for fence in [*_FENCE.finditer(text), None]:
        end = fence.start() if fence else len(text)
        for paragraph in re.compile(r"(?s).+?(?:\n\s*\n(?!\s*[<.\w-]+ ?[{>])|\Z)").finditer(
            text, done, end
        ):
            yield from _paragraph_edits(text, *paragraph.span(), code)
        if fence:
            yield from ((end, fence.start(2), ""), (fence.end(2), fence.end(), ""))
            code.append(range(*fence.span(2)))
            done = fence.end()


def _paragraph_edits(text: str, at: int, end: int, code: list[range]) -> Iterator[Edit]:
    """The parser gives no offsets, so each token is looked for from where the last one ended."""
    if not _INLINE_SIGNS.search(text, at, end):
        return
    text = text[:end].replace("\r", " ").replace("\0", " ")
    opened: list[tuple[int, int]] = []
    hidden_from = None
    for token in _parser().parseInline(text[at:])[0].children or ():
        start, at = _place(token, text, at)
        if token.type == "text_special" and (token.info == "entity" or token.content in "*_()[]"):
            yield (
                start,
                at,
                "" if token.content in "()[]" and token.info != "entity" else token.content,
            )
        elif token.type == "code_inline":
            ticks = len(token.markup)
            yield from ((start, start + ticks, ""), (at - ticks, at, ""))
            code.append(range(start + ticks, at - ticks))
        elif token.type in ("link_open", "link_close", "image"):
            yield start, at, token.content
        elif token.type == "html_inline":
            if token.content.lower().startswith(("<style", "<script")):
                hidden_from = start
            elif hidden_from is not None and token.content.lower() in ("</style>", "</script>"):
                yield hidden_from, at, " "
                hidden_from = None
            elif (new := _in_place_of_tag(text, start, at)) is not None:
                yield start, at, new
        elif token.nesting > 0:
            opened.append((start, at))
        elif token.nesting < 0 and opened and _is_emphasis(text, (first := opened.pop())[0], at):
            yield from ((*first, ""), (start, at, ""))


def _place(token: Token, text: str, at: int) -> tuple[int, int]:
    if token.type in ("link_close", "image"):
        found = _LINK_END.search(text, at)
        start = at if token.type == "image" or not found else found.start()
        return start, found.end() if found else at
    if token.type == "link_open":
        return at, at + 1
    written = token.content if token.type in ("text", "html_inline") else token.markup
    if (start := text.find(written, at)) < 0:
        return at, at
    if token.type == "code_inline":
        at = text.find(written, start + len(written) + len(token.content))
        return start, max(at, start) + len(written)
    return start, start + len(written)


def _is_emphasis(text: str, start: int, end: int) -> bool:
    """Not the stars of `2*3*4`, or the underscores of `__init__`."""
    inside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    strong = text.startswith("**", start) and not text[start + 2 : start + 3].isdigit()
    return (strong or not inside_word) and text[start:end] not in _PYTHON_NAMES


def _in_place_of_tag(text: str, start: int, end: int) -> str | None:
    """None for what only looks like HTML: `List<T>`, `a<b and c>d`, or "use the <p> tag"."""
    if not (tag := _TAG.match(text, start, end)):
        return "" if text.startswith(("<!--", "<!D", "<!d"), start) else None
    closing, name, attributes = tag[1], tag[2].lower(), tag[3].strip(" /")
    if name not in _BLOCK_TAGS | _INLINE_TAGS:
        return None
    if not closing and name not in ("br", "hr") and "=" not in attributes:
        is_closed = re.compile(f"</{name}", re.IGNORECASE).search(text, end)
        if attributes or not (
            is_closed or (name in _BLOCK_TAGS and text[start - 1 : start] != " ")
        ):
            return None
    if name == "li" and not closing:
        return "\n- "
    if name in ("sup", "td", "th"):
        return "" if closing else "^" if name == "sup" and text[end : end + 1] != "[" else " "
    return "\n" if name in _BLOCK_TAGS else ""


def citation_spans(text: str) -> list[tuple[int, int]]:
    """The places of marks such as "[1]" and "(Passage 2)", in order."""
    return [(start, end) for start, end, _ in _citations(text)]


def _citations(text: str) -> Iterator[Edit]:
    """Not the brackets of `items[1]`, or of "the answer is [3]"."""
    last_end = -1
    for found in _CITATION.finditer(text):
        start, end = found.span()
        before, space = _LAST_WORD.findall(text[max(start - 30, 0) : start])[0]
        if start != last_end and found[0][0] == "[" and found[0][1].isdigit():
            single = found[0].strip("[], ").isdigit()
            if before.lower() in English.BEFORE_BRACKETED_VALUES - (
                English.CITING_WORDS if single else set()
            ):
                continue
            if not before and not text[end:].strip():
                continue
            ends_clause = re.match(r"[.,;!?](?:\s|$)|\[", text[end : end + 2])
            prose = len(before) > 3 and text.count(" ", 0, start) > 1 and ends_clause
            is_name_in_code = before.isascii() and before.replace("_", "").isalnum()
            if is_name_in_code and not space and not prose:
                continue
        last_end = end
        yield start, end, ""


def _latex(text: str) -> Iterator[Edit]:
    for found in _MATH.finditer(text):
        if "\\" in found[2] or not re.search(r"[a-z]{3}|\d,? [a-z]{2}", found[2]):
            yield from ((found.start(), found.start(2), ""), (found.end(2), found.end(), ""))
    for found in _FRACTION.finditer(text):
        yield from ((found.start(), found.start(1), ""), (found.end(1), found.start(2), "/"))
        yield found.end(2), found.end(), ""
    for found in _LATEX_WRAPPER.finditer(text):
        yield from ((found.start(), found.start(1), ""), (found.end(1), found.end(), ""))


def _tables(text: str) -> Iterator[Edit]:
    """Each row becomes a sentence."""
    rules = {rule.start(): rule for rule in _RULE.finditer(text)}
    yield from ((*rule.span(), "") for rule in rules.values())
    has_header = False
    for row in _TABLE_ROW.finditer(text):
        has_header |= row.end() + 1 in rules
        if has_header and row.start() not in rules:
            first, *bars, last = (row.start() + n for n, char in enumerate(row[0]) if char == "|")
            yield first, first + 1, ""
            yield from ((bar, bar + 1, ", ") for bar in bars)
            yield last, last + 1, "."


def _html_layout(text: str) -> Iterator[Edit]:
    """HTML's headings, lists and tables, as Markdown writes them."""
    depth = cells = rows = 0
    for tag in _LAYOUT_TAG.finditer(text):
        closing, name = tag[1], tag[2].lower()
        if name != "li" and f"</{name}" not in text and f"</{name.upper()}" not in text:
            continue
        new = ""
        if name in ("ul", "ol"):
            depth = max(depth + (-1 if closing else 1), 0)
            new = "" if depth else "\n\n"
        elif name == "li" and not closing:
            new = "\n" + "  " * (depth - 1) + "- "
        elif name[0] == "h":
            new = "\n\n" if closing else "\n\n" + "#" * int(name[1]) + " "
        elif name == "table":
            new, rows = "\n\n", 0
        elif name == "tr" and closing:
            new = "|\n" if rows else "|\n" + "|---" * cells + "|\n"
            rows, cells = rows + 1, 0
        elif name in ("td", "th") and not closing:
            new, cells = "| ", cells + 1
        yield *tag.span(), new


def _line_markers(text: str) -> Iterator[Edit]:
    """A lone "12. " or "- 5" is a number. A comma parts a list's items, as it would in prose."""
    markers = list(LINE_MARKER.finditer(text))
    for marker in markers:
        start, end = marker.span()
        counts = marker["count"] not in (None, "1", "a") or not text[end].isalpha()
        if len(markers) == 1 and counts and not marker["heading"] and "\n" not in text[:start]:
            continue
        above = text[max(start - 8, 0) : start].rstrip()
        if above[-1:].isalnum():
            yield start - 1, end, ", "
        else:
            yield start, end, ""
