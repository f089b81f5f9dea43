"""Negation: the words that deny, which are called negators, and the scope that each denies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pairlens.text.lexicon import Form
from pairlens.text.tagger import VERBS

if TYPE_CHECKING:
    from pairlens.text.doc import Doc

_ENDS = ("", ",", ".", "!", "?", ":")


def find_negation(doc: Doc) -> dict[int, range]:
    cues = doc.language.NEGATORS, doc.language.NEGATING_BEFORE
    found = (at for at, key in enumerate(doc.keys) if key in cues[0] or key in cues[1])
    return {at: _scope(doc, at) for at in found if _negates(doc, at)}


def _negates(doc: Doc, at: int) -> bool:
    language, key, before, after = doc.language, doc.keys[at], doc.key(at - 1), doc.key(at + 1)
    if key in language.NEGATING_BEFORE:
        return language.NEGATING_BEFORE[key] in (after, None)
    if key == "nor":  # After another negator it only carries that one's scope on.
        return language.NEGATORS.isdisjoint(doc.keys[doc.clauses[at].start : at])
    is_reply = key == "no" and after in _ENDS
    is_choice = key == "not" and (
        (before in ("or", "why") and after in (*_ENDS, "to")) or doc.key(at - 2) == "whether"
    )
    is_tag_question = doc.key(at - 2) == "," and doc.key(at + 2) == "?"  # "..., isn't it?"
    is_idiom = after in language.NEGATION_IDIOMS.get(key, ())
    return not (is_reply or is_choice or is_tag_question or is_idiom)


def _scope(doc: Doc, negator: int) -> range:
    """Up to the next clause, a word such as "but", a dash, or a comma outside a list."""
    rest = range(negator + 1, doc.sentences[negator].stop)
    return range(rest.start, next((at for at in rest if _ends_scope(doc, at)), rest.stop))


def _ends_scope(doc: Doc, at: int) -> bool:
    key, (start, end) = doc.keys[at], doc.spans[at]
    if key == ",":
        return not _is_in_list(doc, at)
    is_dash = key == "-" and (doc.given[start:end] == "—" or doc.given[start - 1].isspace())
    return is_dash or key in doc.language.SCOPE_ENDS or at == doc.clauses[at].start


def _is_in_list(doc: Doc, comma: int) -> bool:
    """Whether only items stand before the next conjunction. Verbs need "or": "sell, rent or"."""
    language = doc.language
    for at in range(comma + 1, doc.sentences[comma].stop):
        if doc.keys[at] in language.COORDINATORS:
            return doc.keys[at] in language.OR_WORDS or VERBS.isdisjoint(doc.tags[comma:at])
        if doc.keys[at] in language.AUXILIARIES:
            break
    return False


def is_negative(form: Form) -> bool:
    """Whether a word is a negator or implies one, as "rarely", "unknown" and "harmless" do."""
    language, normal = form.language, form.normal
    lists = language.NEGATORS, language.NEGATING_BEFORE, language.IMPLICIT_NEGATORS
    has_prefix = normal.startswith(language.NEGATING_PREFIXES[:2])
    has_prefix &= not normal.startswith(("uni", "under", "until"))
    is_listed = any(word in own for own in lists for word in (form.key, *form.lemmas))
    return is_listed or has_prefix or normal.endswith("less")
