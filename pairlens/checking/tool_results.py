"""A tool's result, read with the call that gave it."""

from __future__ import annotations

from functools import lru_cache

from pairlens.checking.conversation import RESULT_OF, Call
from pairlens.checking.evidence import as_sentences
from pairlens.text.outline import parse
from pairlens.text.statement import Layout, Statement
from pairlens.text.structured import key_words

_HEADING_WORDS, _RESULT_WORDS, _RESULT_CHARACTERS = 16, 20, 1000


def name_words(call: Call) -> str:
    """`orders.cancelOrder` is "orders cancel order"."""
    return " ".join(key_words(call.name.replace(".", " ").replace("-", " ")).split()) or "tool"


@lru_cache(maxsize=256)
def _argument_words(call: Call) -> list[str]:
    said = (own.words.removesuffix(".").replace(". ", ", ") for own in parse(call.arguments))
    return ", ".join(said).strip("{}").split()


def call_words(call: Call) -> str:
    """The call's name and its first arguments, as in "cancel order (order id: A1042)"."""
    arguments = " ".join(_argument_words(call)[:_HEADING_WORDS]).rstrip(",")
    return f"{name_words(call)} ({arguments})" if arguments else name_words(call)


def _result(text: str, call: Call) -> str:
    return text.removesuffix(f"{RESULT_OF}{call}")


@lru_cache(maxsize=64)
def result_words(text: str, call: Call) -> str:
    """How the result in a message's `as_source` begins."""
    said = (own.words for own in parse(_result(text, call)[:_RESULT_CHARACTERS]))
    return as_sentences(" ".join(as_sentences(*said).split()[:_RESULT_WORDS]) or "nothing")


def tool_statements(text: str, call: Call, raw: bool) -> list[Statement]:
    """Of a message's `as_source`: the call as a heading, and under it the result.

    Arguments that are too long for the heading follow.
    """
    heading, offset = call_words(call), len(text) - len(call.arguments) - 1
    under = list(parse(_result(text, call), raw))
    if len(_argument_words(call)) > _HEADING_WORDS:
        arguments = parse(call.arguments, raw)
        under += [own._replace(start=own.start + offset, end=own.end + offset) for own in arguments]
    first = Statement(len(text) - len(str(call)), len(text), heading, (), Layout.HEADING)
    return [first, *(own._replace(context=(heading, *own.context)) for own in under)]
