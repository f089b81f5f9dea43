"""What an assistant did before a reply. A report of an action needs a call that succeeded."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.checking.conversation import Call
from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.tool_results import call_words, name_words, result_words

# So many of the latest calls are named, and so many told with their results.
_NAMED, _TOLD = 6, 2
# The conventions by which a result says that its call failed: an exit status, HTTP's and a flag.
_FAILED = re.compile(
    r"""(?i:exit(?:ed with)?[ _]?(?:status|code)"?[:=]? ?[1-9])"""
    r"""|\A(?:HTTP\S* )?[45]\d\d [A-Z][a-z]|\A\{"(?:ok|success)": ?false"""
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def is_in_results(found: Derivation, results: Sequence[tuple[Call, str]]) -> bool:
    """Whether a value that seems unaccounted for has its digits in a result.

    Tools hide units in keys and logs, as in "drops_24h" and "x68", so the judge must read those.
    """
    if (found.method, found.outcome) != (Method.VALUE, Outcome.REFUTES) or not found.about:
        return False
    given = {number for _, text in results for number in _NUMBER.findall(text)}
    numbers = _NUMBER.findall(found.about[0].replace(",", ""))
    return bool(numbers) and given.issuperset(numbers)


def calls_made(results: Sequence[tuple[Call, str]], premise: str) -> Derivation:
    """`results` has each call with its source's text. What the premise has is not told again.

    A result such as "true" shares no word with a claim, so it would not be found as evidence.
    """
    names = [
        name_words(call) + " (failed)" * bool(call.is_error or _FAILED.search(text))
        for call, text in results[-_NAMED:]
        if call.name
    ]
    told = [f"Calls made: {', '.join(names)}." if names else "No call was made."]
    read = premise.casefold()
    for call, text in results[-_TOLD:]:
        heading, result = call_words(call), result_words(text, call)
        pieces = (heading, *result.removesuffix(".").split(". "))
        if not all(piece.casefold() in read for piece in pieces):
            told.append(f"{heading} gave: {result}")
    return Derivation(Method.CALL, Outcome.INFORMS, statement=" ".join(told))
