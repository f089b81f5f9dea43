"""One parser for answers and sources: Markdown, HTML, tables and JSON become statements."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING

from pairlens.records import Span
from pairlens.text.fences import Block, code_blocks
from pairlens.text.long_words import shortened, with_stand_ins
from pairlens.text.markup import Cleaned, clean
from pairlens.text.sentences import LINE, sentence_spans, short_spans, tidy
from pairlens.text.statement import Layout, Statement
from pairlens.text.structured import delimited_rows, json_parts, row_statements
from pairlens.text.tokens import word_count

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

Context = tuple[str, ...]

# A model's reasoning. Some servers leave out its opening tag.
_REASONING = re.compile(
    r"<(think|thinking|thought|reasoning|scratchpad)>.*?(?:</\1>|\Z)|\A(?:(?!<think>).)*?</think>",
    re.DOTALL | re.IGNORECASE,
)
_MARKERS = re.compile(
    r"(?:[ \t]*(?:>+|(?:#{1,6}|[-*+•–]|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.)(?=[ \t]+\S)))*[ \t]*"
)
_OPENING_MARKS, _CLOSING_MARKS = re.compile(r"[*_`\[]+\Z"), re.compile(r"[*_`]+|\]\([^\s)]*\)")
# A speaker or a label that opens a line.
_LABEL = re.compile(r"((?:[^\s:.!?,]+\.? ){0,4}[^\s:.!?,]+ ?:) +\S")
# A line of so few words and no full stop is a heading, though nothing marks it as one.
_HEADING_WORDS = 8
_UNMARKED = 7  # The level of such a heading.
# Stands in for a block of code, so that its introduction does not reach what comes after it.
_BREAK = "\n___\n"


@cache
def _parser() -> MarkdownIt:
    """For blocks only. An indented line is no code, and no line is hidden as a definition."""
    from markdown_it import MarkdownIt

    unused = ["code", "fence", "html_block", "reference", "inline"]
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(unused)


@lru_cache(maxsize=16)
def parse(given: str, raw: bool = False) -> list[Statement]:
    """The text's statements in order. With `raw`, markup within a line is read as words."""
    from markdown_it.tree import SyntaxTreeNode

    text = given if raw else _blanked(given, reasoning_spans(given))
    blocks = [] if raw else [own for own in code_blocks(text) if _is_read_as_code(own, text)]
    code = [(block.span, _code_statements(block, text)) for block in blocks]
    text = _blanked(text, [block.span for block in blocks], _BREAK)
    values = list(json_parts(text))
    text = _blanked(text, [span for span, _ in values])
    reader = _Reader(_readable(text, raw))
    reader.read(SyntaxTreeNode(_parser().parse(reader.text)).children, ())
    statements = [_with_whole_markup(own, given) for own in reader.statements]
    starts = [own.start for own in statements]
    fields = []
    for (start, _), own in (*values, *code):
        at = bisect_left(starts, start)
        context = _under(statements[at - 1]) if at else ()
        if own and own[0].layout is Layout.CODE and at and statements[at - 1].words.endswith(":"):
            statements[at - 1] = statements[at - 1]._replace(layout=Layout.HEADING)
            context = _under(statements[at - 1])
        for field in own:
            words, *keys = map(shortened, (field.words, *field.context))
            fields.append(field._replace(words=words, context=(*context, *keys)))
    return sorted(statements + fields, key=lambda statement: statement.start)


def reasoning_spans(given: str) -> list[Span]:
    return [found.span() for found in _REASONING.finditer(given)]


def _is_read_as_code(block: Block, text: str) -> bool:
    """A record is data, with a statement for each field, unless its introduction has code too."""
    before = text[max(block.span[0] - 200, 0) : block.span[0]].rstrip().rpartition("\n")[2]
    return not block.is_record or ("`" in before and before.endswith(":"))


def _code_statements(block: Block, text: str) -> list[Statement]:
    """The first has the span of the whole block."""
    code = with_stand_ins(Cleaned.unchanged(text[slice(*block.code)]))
    found = []
    for span in short_spans(code.text, 0, len(code.text)):
        start, end = (block.code[0] + own for own in code.given(*span))
        found.append(Statement(start, end, tidy(code.text[slice(*span)]), layout=Layout.CODE))
    return [own._replace(start=block.span[0], end=block.span[1]) for own in found[:1]] + found[1:]


def _readable(text: str, raw: bool) -> Cleaned:
    return with_stand_ins(Cleaned.unchanged(text) if raw else clean(text, keep_layout=True))


def _with_whole_markup(statement: Statement, given: str) -> Statement:
    """A span that would cut emphasis or a link in two takes in its other half."""
    start, end = statement.start, statement.end
    written = given[start:end]
    opening = _OPENING_MARKS.search(given, max(start - 4, 0), start)
    if opening and opening[0][-1].replace("[", "](") in written:
        start = opening.start()
    closing = _CLOSING_MARKS.match(given, end)
    if closing and closing[0][0].replace("]", "[") in written:
        end = closing.end()
    return statement._replace(start=start, end=end)


def lines_of(given: str, raw: bool = False) -> list[Statement]:
    """Each line as a whole, without its list marker."""
    cleaned = _readable(given, raw)
    return [
        Statement(*cleaned.given(*span), tidy(cleaned.text[slice(*span)]))
        for line in re.finditer(r"[^\n\r]+", cleaned.text)
        for span in short_spans(cleaned.text, after_markers(cleaned.text, *line.span()), line.end())
    ]


def _blanked(text: str, spans: Sequence[Span], mark: str = "") -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], mark.ljust(end - start, "\n")]
        done = end
    return "".join([*pieces, text[done:]])


def after_markers(text: str, start: int, end: int) -> int:
    markers = _MARKERS.match(text, start, end)
    return markers.end() if markers else start


def _under(statement: Statement) -> Context:
    """The context of what follows this statement."""
    if statement.layout is Layout.HEADING:
        return *statement.context, statement.words
    return statement.context


def _is_title(words: str) -> bool:
    has_value = ": " in words and not words.endswith(":") and any(map(str.isdigit, words[-12:]))
    return word_count(words) <= _HEADING_WORDS and words[-1].isalnum() and not has_value


class _Reader:
    """Walks Markdown's blocks, and keeps track of the headings that are in force."""

    def __init__(self, cleaned: Cleaned) -> None:
        self._cleaned, self.text = cleaned, cleaned.text
        ends = (found.end() for found in re.finditer(r"\r\n?|\n", self.text))
        self._line_starts = [0, *ends, len(self.text)]
        self._headings: dict[int, str] = {}
        # A line that ends in a colon or a question mark introduces just the block after it.
        self._introduction: Context = ()
        self.statements: list[Statement] = []

    def read(self, blocks: Sequence[SyntaxTreeNode], parents: Context, inner: bool = False) -> None:
        """`parents` is the context that lists add, and `inner` blocks are those of a list item."""
        for block in blocks:
            if block.type == "heading":
                self._heading(block)
            elif block.type == "paragraph":
                self._paragraph(block, parents, inner)
            elif block.type == "hr" and block.markup[0] == "_":
                self._introduction = ()
            elif block.type == "table":
                self._table(block, parents)
            elif block.type.endswith("_list"):
                self._list(block, parents)
            else:
                self.read(block.children, parents, inner)

    def _span(self, block: SyntaxTreeNode) -> Span:
        first, last = block.map or (0, 0)
        return self._line_starts[first], self._line_starts[last]

    def _context(self, parents: Context) -> Context:
        return *(self._headings[level] for level in sorted(self._headings)), *parents

    def _introduced(self, parents: Context) -> Context:
        introduction, self._introduction = self._introduction, ()
        return *parents, *introduction

    def _add(self, span: Span, context: Context) -> None:
        words = tidy(self.text[slice(*span)])
        self.statements.append(Statement(*self._cleaned.given(*span), words, context))

    def _last_as_heading(self) -> str:
        self.statements[-1] = self.statements[-1]._replace(layout=Layout.HEADING)
        return self.statements[-1].words

    def _heading(self, block: SyntaxTreeNode) -> None:
        level, count = int(block.tag[1]), len(self.statements)
        self._headings = {n: words for n, words in self._headings.items() if n < level}
        self._introduction = ()
        for line in LINE.finditer(self.text, *self._span(block)):
            start = after_markers(self.text, *line.span())
            for span in short_spans(self.text, start, line.end()):
                self._add(span, self._context(()))
        if len(self.statements) > count:
            self._headings[level] = self._last_as_heading()

    def _paragraph(self, block: SyntaxTreeNode, parents: Context, inner: bool) -> None:
        parents = parents if inner else self._introduced(parents)
        first, last = self._span(block)
        table = self._delimited(first, last)
        if not table:
            self._lines(first, last, parents, inner)
            return
        (header, _), *rows = table
        parents = self._lines(first, table[0][1][0], parents, inner, before_table=True)
        context = self._context(self._introduced(parents))
        for cells, span in rows:
            self._row(header, cells, span, context)
        self._lines(rows[-1][1][1], last, parents, inner)

    def _lines(
        self, first: int, last: int, parents: Context, inner: bool, before_table: bool = False
    ) -> Context:
        """Gives the parents that still hold after them."""
        lines = list(LINE.finditer(self.text, first, last))
        for number, line in enumerate(lines):
            start = after_markers(self.text, *line.span())
            if not (spans := list(sentence_spans(self.text, start, line.end()))):
                continue
            words = tidy(self.text[slice(*spans[-1])])
            is_item = inner or bool(self.text[line.start() : start].strip())
            is_title = len(spans) == 1 and not is_item and _is_title(words)
            if is_title or (len(spans) == 1 and not is_item and words.endswith(":")):
                self._headings.pop(_UNMARKED, None)
                parents = ()
            context = self._context(parents if inner else (*parents, *self._introduction))
            self._add(spans[0], context)
            label = _LABEL.match(self.text, start, spans[0][1])
            for span in spans[1:]:
                self._add(span, (*context, tidy(label[1])) if label else context)
            if is_title and line.end() < len(self.text.rstrip()):
                self._headings[_UNMARKED], self._introduction = self._last_as_heading(), ()
            elif words.endswith((":", "?")) and not inner:
                self._introduction = (self._last_as_heading(),)
            elif number == len(lines) - 1 and not (inner or before_table):
                self._introduction = ()
        return parents

    def _list(self, block: SyntaxTreeNode, parents: Context) -> None:
        parents = self._introduced(parents)
        for item in block.children:
            count = len(self.statements)
            self.read(item.children[:1], parents, inner=True)
            own = self.statements[count:]
            is_label = bool(own) and (own[-1].words.endswith(":") or _is_title(own[-1].words))
            if own and item.children[1:]:
                label = self._last_as_heading() if is_label else own[0].words
                self.read(item.children[1:], (*parents, label), inner=True)
            elif is_label and item is block.children[-1] and _leads_on(block):
                self._introduction = (self._last_as_heading(),)
            else:
                self.read(item.children[1:], parents, inner=True)

    def _table(self, block: SyntaxTreeNode, parents: Context) -> None:
        rows = [row for part in block.children for row in part.children]
        header, *cells = ([cell.children[0].content for cell in row.children] for row in rows)
        context = self._context(self._introduced(parents))
        if not cells:
            self._row([""] * len(header), header, self._span(rows[0]), context)
        for row, own in zip(rows[1:], cells, strict=True):
            self._row(header, own, self._span(row), context)

    def _delimited(self, start: int, end: int) -> list[tuple[list[str], Span]]:
        """The cells and span of each line of a table such as CSV. Two lines may be on each side."""
        lines = list(re.compile(r"[^\n\r]+").finditer(self.text, start, end))
        for above, below in product(range(3), repeat=2):
            own = lines[above : max(len(lines) - below, 0)]
            if len(own) > 1 + bool(below) and (rows := delimited_rows([line[0] for line in own])):
                return [(cells, line.span()) for cells, line in zip(rows, own, strict=True)]
        return []

    def _row(self, header: list[str], cells: list[str], span: Span, context: Context) -> None:
        end = span[0] + len(self.text[slice(*span)].rstrip())
        self.statements += row_statements(header, cells, self._cleaned.given(span[0], end), context)


def _leads_on(block: SyntaxTreeNode) -> bool:
    """Whether a list's last item heads what follows, as "1. Kestrel" does the text up to "2."."""
    if (following := block.next_sibling) is None:
        return False
    numbered = [own for own in block.siblings if own.type == "ordered_list"]
    return following.type.endswith("_list") or (block in numbered and len(numbered) > 1)
