"""Names: of people, places and things, of days and months, and codes such as A320."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from pairlens.text.tagger import Tag

if TYPE_CHECKING:
    from pairlens.text.doc import Doc


def find_names(doc: Doc) -> dict[int, range]:
    """None in a language without a dictionary, where a capital may only mark a noun."""
    found: dict[int, range] = {}
    words = range(len(doc.forms) if doc.language.has_grammar else 0)
    for is_name, run in groupby(words, lambda at: _is_name(doc, at)):
        if is_name:
            own = list(run)
            found |= dict.fromkeys(own, range(own[0], own[-1] + 1))
    return found


def _is_name(doc: Doc, at: int) -> bool:
    form, language = doc.forms[at], doc.language
    if form.mark or form.number or form.key in language.TITLES or form.text == "I":
        return False
    capital = form.text[0].isupper()
    inside = capital and at > 0 and at > doc.sentences[at].start
    if form.function:
        return capital and inside and form.text in language.MODALS_AS_NAMES
    if form.key in language.DAYS_AND_SEASONS or (form.name and (capital or len(form.key) > 3)):
        return True
    if not form.key.isalpha() and any(letter.isdigit() for letter in form.key):
        return True
    if form.text[0].islower() and form.text[1:2].isupper():  # Such as iOS.
        return True
    if doc.key(at + 1) == "@":
        return True
    named = doc.tags[at] == Tag.NAME
    if form.key in language.MONTHS:
        return named or doc.tags[at] == Tag.NOUN
    return capital and (named or (inside and doc.key(at - 1) not in "\"':"))
