"""Details, which have no synonyms: names, numbers, units, signs, codes and words of degree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from rapidfuzz.distance import OSA

from pairlens.differences.difference import NOWHERE, Difference, Kind, word, words_of
from pairlens.differences.sides import Side
from pairlens.text.doc import Doc
from pairlens.text.lexicon import Form
from pairlens.text.tokens import normal_form

_UNIT_LETTERS = 3


def _kind(text: Doc, at: int, in_value: bool) -> Kind | None:
    form, written, language = text.forms[at], text.written[at], text.language
    if form.number:  # "One" and "first" are often no numbers: "this one", "first, restart it".
        is_alone = range(at, at + 1) in text.values or not in_value
        return None if is_alone and form.normal in ("one", "first") else Kind.NUMBER
    if form.normal in language.DEGREE_WORDS:
        return Kind.CONFLICT
    if at in text.names or (form.key in language.TITLES and not written.islower()):
        return Kind.ENTITY
    if not form.content:
        return None
    # A few letters after a number are a unit, even if the parser does not know it.
    if in_value or (at and text.forms[at - 1].number and len(written) <= _UNIT_LETTERS):
        return Kind.NUMBER
    if not any(map(str.isalnum, written)):
        return Kind.CONFLICT
    # An unknown word may be a name too, and so may any with a capital inside a sentence.
    has_capital = written[0].isupper() and at > text.sentences[at].start
    is_typo = not form.known and written.islower() and _is_slip(written, form) and not form.name
    return Kind.ENTITY if has_capital or not (form.known or is_typo) else None


def details(text: Doc) -> dict[int, Kind]:
    """By position, what another detail in its place would be: `NUMBER`, `ENTITY` or `CONFLICT`."""
    in_values = {at for words in text.values for at in words}
    kinds = {at: _kind(text, at, at in in_values) for at in range(len(text.forms))}
    return {at: kind for at, kind in kinds.items() if kind}


def _is_slip(written: str, meant: Form) -> bool:
    """One slip from a word of the dictionary. Two may well make the name of another drug."""
    return bool(meant.bases) and OSA.distance(written.lower(), meant.normal) == 1


def _key(text: Doc, at: int) -> str:
    """What the other text must have. "Only" goes with the word after it, and "few" with "a"."""
    form, written = text.forms[at], text.written[at]
    if form.normal == "only":
        return " ".join(own.key for own in text.forms[at : at + 2])
    if form.normal == "few" and at and text.forms[at - 1].normal == "a":
        return "a few"
    is_corrected = not form.known and form.normal != normal_form(written)
    return written.lower() if is_corrected and not _is_slip(written, form) else form.key


def _lacked(text: Doc, other: Doc, skipped: Collection[int]) -> Iterator[int]:
    """The other text must have a number as often, and a name once."""
    left = Counter(_key(other, at) for at in range(len(other.forms)))
    spelt = {written.casefold() for written in other.written} - other.language.DEGREE_WORDS
    for at, kind in details(text).items():
        if at in skipped:
            continue
        key, is_number = _key(text, at), kind is Kind.NUMBER
        if left[key] <= 0 and (is_number or key not in spelt):
            yield at
        left[key] -= is_number


def unshared(side: Side, settled: Sequence[Difference]) -> Iterator[Difference]:
    """Each detail that only one text has."""
    a, b, (ours, theirs) = side, side.other, words_of(settled)
    yield from (Difference(Kind.DETAIL, word(at), NOWHERE) for at in _lacked(a, b, ours))
    yield from (Difference(Kind.DETAIL, NOWHERE, word(at)) for at in _lacked(b, a, theirs))


def reordered(side: Side, settled: Sequence[Difference]) -> Iterator[Difference]:
    """Where shared details stand in another order, as in "PDF to Word" and "Word to PDF"."""
    firsts = []
    for one, skipped in zip((side, side.other), words_of(settled), strict=True):
        firsts.append({_key(one, at): at for at in reversed(details(one)) if at not in skipped})
    shared = firsts[0].keys() & firsts[1].keys()
    ours, theirs = (sorted((own[key], key) for key in shared) for own in firsts)
    for (here, key), (there, other_key) in zip(ours, theirs, strict=True):
        if key != other_key:
            yield Difference(Kind.ORDER, word(here), word(there))
