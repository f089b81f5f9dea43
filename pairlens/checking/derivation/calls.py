"""What an assistant did before a reply. A report of an action needs a call that succeeded."""

from __future__ import annotations

from collections.abc import Sequence

from pairlens.checking.conversation import Call
from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.tool_results import call_words, name_words, result_words

# So many of the latest calls are named, and so many told with their results.
_NAMED, _TOLD = 6, 2


def calls_made(results: Sequence[tuple[Call, str]], premise: str) -> Derivation:
    """`results` has each call with its source's text. What the premise has is not told again.

    A result such as "true" shares no word with a claim, so it would not be found as evidence.
    """
    names = [
        name_words(call) + " (failed)" * call.is_error for call, _ in results[-_NAMED:] if call.name
    ]
    told = [f"Calls made: {', '.join(names)}." if names else "No call was made."]
    read = premise.casefold()
    for call, text in results[-_TOLD:]:
        heading, result = call_words(call), result_words(text, call)
        pieces = (heading, *result.removesuffix(".").split(". "))
        if not all(piece.casefold() in read for piece in pieces):
            told.append(f"{heading} gave: {result}")
    return Derivation(Method.CALL, Outcome.INFORMS, statement=" ".join(told))
