"""What a question asks for, and one wording for all that ask how a thing is done."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.text.language import Language, any_of
from pairlens.text.lexicon import Form
from pairlens.text.tokens import plain_words


def asked_for(forms: Sequence[Form]) -> set[str] | None:
    """Such as a place or a cause; nothing if it asks for yes or no. None if it is no question."""
    kinds = forms[0].language.QUESTION_WORDS
    if not (kinds and any(form.normal.startswith("?") for form in forms)):
        return None
    return {kinds[form.normal] for form in forms if form.normal in kinds}


def as_how_to(text: str, language: Language) -> str:
    """Gives "How can I clean my oven?" for "How do you clean your oven?".

    Where the asker stands in the question too, as in "How do you use my data?", "you" is someone.
    """
    pattern, opening = language.HOW_TO
    if not (found := re.match(pattern, text, re.IGNORECASE)):
        return text
    rest = text[found.end() :]
    said, later = (set(plain_words(part.lower())) for part in (found[0], rest))
    first_person = language.AS_ANSWERED
    if not said.isdisjoint(first_person):
        return opening + rest
    if not (said.isdisjoint(first_person.values()) or later.isdisjoint(first_person)):
        return text
    return opening + re.sub(
        rf"\b(?:{any_of(language.AS_ASKED)})\b", lambda w: language.AS_ASKED[w[0]], rest
    )
