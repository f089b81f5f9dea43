"""The details that two duplicates must share exactly: names, numbers, units, signs and codes.

An entailment model takes "Daniel" for "Daniela", and cannot read a word that it does not know.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from pairlens.text.language import Language
from pairlens.text.lexicon import Form
from pairlens.text.tokens import UNSPACED, normal_form
from pairlens.text.values.units import unit_names

# In these scripts a part of a name may look like a function word.
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_UNIT_LETTERS = 3
_FRAME_WORDS, _FRAME_SHARE = 10, 0.75


class Text(NamedTuple):
    """`written` has each word as it was given."""

    forms: Sequence[Form]
    written: Sequence[str]

    @property
    def language(self) -> Language:
        return self.forms[0].language


class Detail(NamedTuple):
    """`kind` is the flag that excuses it: `number` or `entity`, or else `conflict`."""

    at: int
    kind: str
    key: str


def _is_unit(text: Text, at: int) -> bool:
    return bool(unit_names(text.language.code).named(text.written[at]))


def _kind(text: Text, at: int) -> str | None:
    form, written = text.forms[at], text.written[at]
    before, language = text.forms[at - 1] if at else None, form.language
    after = text.forms[at + 1] if at + 1 < len(text.forms) else None
    if form.number:
        is_word = form.normal in ("one", "first") and not (after and _is_unit(text, at + 1))
        return None if is_word else "number"
    if form.normal in language.DEGREE_WORDS:
        return "conflict"
    if form.mark or (form.function and written not in language.MODALS_AS_NAMES):
        return None
    # A unit follows a number, or "per". A currency's sign may come first.
    is_measured = before is not None and (before.number or before.key in language.RATE_WORDS)
    if (is_measured or (after and after.number)) and _is_unit(text, at):
        return "number"
    if before and before.number and len(written) <= _UNIT_LETTERS:
        return "number"
    if not any(map(str.isalnum, written)):
        return "conflict"
    opens = before is None or before.normal in ".!?:\"'(-"
    capital = written[0].isupper() and (not opens or bool(after and text.written[at + 1].istitle()))
    is_typo = not form.known and written.islower() and _is_slip(written, form) and not form.name
    is_name = form.name and not form.function and (written[0].isupper() or len(written) > 3)
    is_date = form.key in language.DAYS_AND_SEASONS | {*language.MONTHS} - {"may", "march"}
    if is_date or (form.key in language.TITLES and not written.islower()) or is_name:
        return "entity"
    if form.function:
        return None if opens else "entity"
    return "entity" if capital or not (form.known or is_typo) else None


def _is_slip(written: str, meant: Form) -> bool:
    """One slip from a word of the dictionary. Two may well make the name of another drug."""
    return bool(meant.bases) and OSA.distance(written.lower(), meant.normal) == 1


def _key(text: Text, at: int) -> str:
    """What the other text must have. "Only" goes with the word after it, and "few" with "a"."""
    form, written = text.forms[at], text.written[at]
    if form.normal == "only":
        return " ".join(own.key for own in text.forms[at : at + 2])
    if form.normal == "few" and at and text.forms[at - 1].normal == "a":
        return "a few"
    is_corrected = not form.known and form.normal != normal_form(written)
    return written.lower() if is_corrected and not _is_slip(written, form) else form.key


def details_of(text: Text, excused: Collection[int]) -> list[Detail]:
    kinds = ((at, _kind(text, at)) for at in range(len(text.forms)) if at not in excused)
    return [Detail(at, kind, _key(text, at)) for at, kind in kinds if kind]


def replaced_words(ours: Text, theirs: Text) -> list[tuple[list[Form], list[Form]]]:
    """The content words in which two nearly equal texts differ, place by place. "By" counts as one.

    Texts are nearly equal if they differ in one word, or share a long frame.
    """
    a, b = (
        [f for f in text.forms if not (f.mark or f.key in ("a", "the"))] for text in (ours, theirs)
    )
    steps = SequenceMatcher(None, [f.key for f in a], [f.key for f in b], False).get_opcodes()
    same = sum(end - start for how, start, end, _, _ in steps if how == "equal")
    longest = max(len(a), len(b))
    if not (same + 1 == len(a) == len(b) or same >= max(_FRAME_WORDS, _FRAME_SHARE * longest)):
        return []
    places = ((a[i:j], b[k:m]) for how, i, j, k, m in steps if how == "replace")
    return [
        (here, there)
        for here, there in places
        # Without lists, any small word may be one that matters, such as "before".
        if any(
            form.content or form.normal in form.language.BOUNDS or not form.language.has_grammar
            for form in (*here, *there)
        )
    ]


def changed_content(ours: Text, theirs: Text, excused: Sequence[Collection[int]]) -> list[str]:
    """The first content words that differ, or stand in another order.

    Without a dictionary, nothing tells a synonym from another name, or a new order from new roles.
    """
    a, b = (
        [
            form
            for at, form in enumerate(text.forms)
            if at not in own and (form.content or _UNSPACED.match(form.text))
        ]
        for text, own in zip((ours, theirs), excused, strict=True)
    )
    steps = SequenceMatcher(None, [f.key for f in a], [f.key for f in b], False).get_opcodes()
    places = ((a[i:j], b[k:m]) for how, i, j, k, m in steps if how != "equal")
    return [" ".join(form.text for form in own) for own in next(places, ()) if own]


def unshared(details: Sequence[Detail], other: Text) -> list[Detail]:
    """Those that the other text lacks. It must have a number as often, and a name once."""
    left = Counter(_key(other, at) for at in range(len(other.forms)))
    spelt = {word.casefold() for word in other.written} - other.language.DEGREE_WORDS
    found = []
    for detail in details:
        if left[detail.key] <= 0 and (detail.kind == "number" or detail.key not in spelt):
            found.append(detail)
        left[detail.key] -= detail.kind == "number"
    return found


def is_reordered(ours: Sequence[Detail], theirs: Sequence[Detail]) -> bool:
    """Whether shared details stand in another order, as in "PDF to Word" and "Word to PDF"."""
    a, b = ([*dict.fromkeys(detail.key for detail in own)] for own in (ours, theirs))
    return [key for key in a if key in b] != [key for key in b if key in a]


def is_same_thing(ours: Text, here: Sequence[int], theirs: Text, there: Sequence[int]) -> bool:
    """Whether a respelling is beyond doubt. "Dan" may not be "Daniel", nor 98 "about 100"."""
    for text, places in ((ours, here), (theirs, there)):
        if places[0] and text.forms[places[0] - 1].normal in text.language.APPROXIMATORS:
            return False
    if len(here) > 1 or len(there) > 1:
        return all(
            text.forms[own[0]].normal not in text.language.NEGATORS
            for text, own in ((ours, here), (theirs, there))
        )
    (short, at), (long, place) = sorted(
        [(ours, here[0]), (theirs, there[0])], key=lambda own: len(own[0].written[own[1]])
    )
    listed = short.language.ABBREVIATED.get(short.forms[at].normal.rstrip("."), frozenset())
    is_stopped = "." in (short.written[at][-1], *short.written[at + 1 : at + 2])
    if not listed.isdisjoint(long.forms[place].lemmas):
        return True
    if is_stopped and long.forms[place].known and not long.forms[place].name:
        return True
    written = short.written[at], long.written[place]
    is_name = short.forms[at].name or long.forms[place].name
    return (
        not is_name
        and any(map(str.islower, written))
        and OSA.distance(*map(str.lower, written)) < 2
    )
