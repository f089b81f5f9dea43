"""The tense of each verb of a text, and where two texts differ in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pairlens.differences.difference import Difference, Kind, spanning
from pairlens.differences.sides import Side
from pairlens.text.lexicon import PENN_TAGS, Form
from pairlens.text.tagger import Tag

PRESENT, PERFECT, PAST, FUTURE = "present", "perfect", "past", "future"
# "Order shipped" and "account locked" may be short for any of these.
_ELLIPTICAL = frozenset({PAST, PERFECT})
_VERBS = (Tag.VERB, Tag.PARTICIPLE)
_SUBJECTS = (Tag.NOUN, Tag.NAME, Tag.NUMBER, Tag.PRONOUN)
_THIRD_PERSON = PENN_TAGS.index("VBZ")
_PAST_TAGS = {PENN_TAGS.index("VBD"), PENN_TAGS.index("VBN")}


class Verb(NamedTuple):
    """A verb with its auxiliaries. `words` are their places, and `tenses` what it may be in."""

    words: list[int]
    tenses: frozenset[str]


def _is_past_form(form: Form) -> bool:
    is_inflected = form.normal.endswith("ed") and form.normal != form.key
    return form.content and (form.penn in _PAST_TAGS or is_inflected)


def _is_auxiliary(forms: Sequence[Form], at: int) -> bool:
    form, language = forms[at], forms[at].language
    if form.normal == "'s":
        is_before_be = any(after.normal in ("been", "being") for after in forms[at + 1 : at + 3])
        return bool(at) and (forms[at - 1].function or is_before_be)
    if form.text in language.MODALS_AS_NAMES and at and not forms[at - 1].mark:
        return False
    after_determiner = (
        at and forms[at - 1].key in language.ARTICLES | language.POSSESSIVE_DETERMINERS
    )
    return form.normal in language.AUXILIARIES and not after_determiner


def _chain(forms: Sequence[Form], tags: Sequence[int], start: int) -> list[int]:
    """An auxiliary and the verbs that it governs. In a question, the subject stands between."""
    language, found = forms[start].language, [start]
    before = forms[start - 1] if start else None
    is_inverted = before is None or before.mark or before.normal in language.CLAUSE_OPENERS
    is_inverted |= forms[-1].normal == "?" and not any(t in _VERBS for t in tags[:start])
    for at in range(start + 1, len(forms)):
        form, last = forms[at], forms[found[-1]].normal
        is_auxiliary = _is_auxiliary(forms, at)
        if form.normal in ("to", ".", "?", "!", ";", "that", *language.CLAUSE_OPENERS):
            break
        if is_auxiliary and form.normal not in ("be", "been", "being", "have", "had", "do"):
            break
        if is_auxiliary:
            found.append(at)
        elif tags[at] in _VERBS or (_is_past_form(form) and tags[at] != Tag.ADJECTIVE):
            if last not in language.BE or _is_past_form(form) or form.normal.endswith("ing"):
                found.append(at)
            break
        elif not (is_inverted and len(found) == 1) and tags[at] != Tag.ADVERB and form.key != "not":
            break
    return found


def _tenses_of_contraction(forms: Sequence[Form], chain: Sequence[int]) -> frozenset[str] | None:
    """The next verb shows whether "'d" is "had", and an object that "'s" may be "has"."""
    if len(chain) < 2:
        return None
    first, verb = forms[chain[0]], forms[chain[1]]
    # "Put" and "come" are their own participles, and so show nothing.
    is_participle = _is_past_form(verb) and len({*verb.lemmas}) > 1
    is_short = first.text.lower() != first.normal
    if first.normal == "would" and is_short and (is_participle or verb.normal in ("been", "had")):
        return frozenset({PAST})
    determiners = first.language.ARTICLES | first.language.POSSESSIVE_DETERMINERS
    has_object = any(form.key in determiners for form in forms[chain[1] + 1 : chain[1] + 2])
    if first.normal == "'s" and is_participle and has_object and verb.normal != "got":
        return frozenset({PRESENT, PERFECT})
    return None


def _tenses_of_chain(forms: Sequence[Form], chain: Sequence[int]) -> frozenset[str]:
    if contracted := _tenses_of_contraction(forms, chain):
        return contracted
    first, *rest = (forms[at] for at in chain)
    tense = first.language.AUXILIARY_TENSES.get(first.normal, PRESENT)
    after = [form.normal for form in forms[chain[-1] : chain[-1] + 3]]
    if (
        tense == PRESENT
        and after[:2] == ["going", "to"]
        and after[-1] not in first.language.DETERMINERS
    ):
        return frozenset({FUTURE})
    has_participle = bool(rest) and (rest[-1].normal in ("been", "had") or _is_past_form(rest[-1]))
    has_participle |= any(form.normal == "been" for form in rest)
    has_have = any(forms[at].normal in ("have", "has") for at in chain[:-1])
    has_have &= first.normal not in ("do", "does")
    has_have |= first.normal == "'s" and bool(rest) and rest[0].normal == "been"
    is_perfect = has_have and has_participle and rest[-1].normal != "got"
    if tense == PRESENT and is_perfect:
        return frozenset({PERFECT})
    earlier = {form.normal for form in forms[: chain[0]]}
    if tense == PAST and "if" in earlier and any(form.normal == "would" for form in forms):
        return frozenset({PAST, PRESENT})  # A subjunctive: "If it were free, I would use it".
    # "It would not open" tells of the past, and "I'd not sign it" does not.
    opening = [first.text.lower(), *(form.key for form in forms[chain[0] + 1 : chain[0] + 2])]
    refused = opening == ["would", "not"] and "if" not in earlier
    if (first.normal == "could" or refused) and forms[-1].normal != "?":
        return frozenset({PAST})
    return frozenset({PRESENT, FUTURE} if first.normal == "would" else {tense})


def _has_subject_before(forms: Sequence[Form], tags: Sequence[int], at: int) -> bool:
    """As "it failed" has, and "get motivated" and "my spoken English" have not."""
    before = next((n for n in reversed(range(at)) if tags[n] != Tag.ADVERB), None)
    if before is None or forms[before].mark:
        return True
    is_possessive = forms[before].key in forms[at].language.POSSESSIVE_DETERMINERS
    return tags[before] in _SUBJECTS and not is_possessive


def verbs(forms: Sequence[Form], tags: Sequence[int]) -> Iterator[Verb]:
    """The verbs that have a tense. An infinitive, a gerund and a participle alone have none."""
    taken, clause_has_verb = set[int](), False
    for at, form in enumerate(forms):
        clause_has_verb &= not (form.mark or form.normal in form.language.CLAUSE_OPENERS)
        if at in taken or (at and forms[at - 1].normal == "to"):
            continue
        if _is_auxiliary(forms, at):
            taken.update(chain := _chain(forms, tags, at))
            if form.normal not in ("be", "been", "being", "having"):
                yield Verb(chain, _tenses_of_chain(forms, chain))
                clause_has_verb = True
        elif form.normal.endswith("ing") or not _has_subject_before(forms, tags, at):
            continue
        elif not _is_past_form(form):
            if tags[at] in _VERBS or form.penn == _THIRD_PERSON:
                yield Verb([at], frozenset({PRESENT}))
        # After a noun, and beside another verb, it is rather a participle: "the plan chosen".
        elif (not clause_has_verb or tags[at - 1] == Tag.PRONOUN) and (
            tags[at] in _VERBS or not any(after.content for after in forms[at + 1 : at + 2])
        ):
            yield Verb([at], _ELLIPTICAL)


def _lemmas(form: Form) -> frozenset[str]:
    return form.language.BE if form.normal in form.language.BE else frozenset(form.lemmas)


def _next_word(forms: Sequence[Form], verb: Verb) -> str | None:
    return next((form.key for form in forms[verb.words[-1] + 1 :] if form.content), None)


def _unmatched(
    ours: Sequence[Form], own: list[Verb], theirs: Sequence[Form], others: list[Verb]
) -> Iterator[tuple[list[int], list[int]]]:
    for verb in own:
        main = ours[verb.words[-1]]
        same = [v for v in others if _lemmas(theirs[v.words[-1]]) & _lemmas(main)]
        # Without an auxiliary, the same word may be in any tense: "locked", "is locked".
        is_bare = len(verb.words) == 1 or any(len(rival.words) == 1 for rival in same)
        is_repeated = main.content and any(form.normal == main.normal for form in theirs)
        if is_bare and is_repeated and FUTURE not in verb.tenses:
            continue
        # "Payment failed" is "Payment failure". But "crashes" may be a verb that the tagger missed.
        is_inflected = any(_lemmas(form) & _lemmas(main) for form in theirs)
        if verb.tenses == _ELLIPTICAL and not (others or is_inflected):
            continue
        in_place = [v for v in same if _next_word(theirs, v) == _next_word(ours, verb)]
        rivals = in_place or same or others
        is_met = any(verb.tenses & rival.tenses for rival in rivals)
        if not is_met and (same or PRESENT not in verb.tenses):
            yield verb.words, rivals[0].words if rivals else []


def _lead(side: Side, verb: int) -> tuple[str, list[int]]:
    """The key of the word that ends a verb's subject, and the auxiliaries next to that word."""
    auxiliaries = []
    for at in reversed(range(verb)):
        if side.forms[at].normal in side.language.AUXILIARIES:
            auxiliaries.append(at)
        elif side.tags[at] != Tag.ADVERB:
            is_inverted = not auxiliaries and side.key(at - 1) in side.language.BE
            return side.keys[at], [at - 1] if is_inverted else auxiliaries
    return "", auxiliaries


def _done_and_doing(side: Side) -> Iterator[Difference]:
    """One subject "is charged" here and "is charging" there, though both are in the present.

    "'s charged" may be "has charged" too, and neither reading is "charges".
    """
    other, be = side.other, side.language.BE | {"'s"}
    repeated = {form.normal for form in other.forms}
    for at, form in enumerate(side.forms):
        if not _is_past_form(form) or form.normal in repeated:
            continue
        subject, ours = _lead(side, at)
        if not ours or side.forms[ours[0]].normal not in be:
            continue
        for there, rival in enumerate(other.forms):
            if _is_past_form(rival) or not _lemmas(rival) & _lemmas(form):
                continue
            their_subject, theirs = _lead(other, there)
            if theirs:
                is_active = rival.normal.endswith("ing") and other.forms[theirs[0]].normal in be
            else:
                is_active = side.forms[ours[0]].normal == "'s" and rival.normal.endswith("s")
            if is_active and subject == their_subject:
                yield Difference(Kind.TENSE, spanning([*ours, at]), spanning([*theirs, there]))


def tenses(side: Side) -> Iterator[Difference]:
    """A verb in each text whose tenses differ. A text without a verb has none to show.

    A verb is held against the same verb of the other text, or else against all of them. A text
    without a tense, such as "Server down", is in the present.
    """
    a, b = ((one.forms, list(verbs(one.forms, one.tags))) for one in (side, side.other))
    for here, there in _unmatched(*a, *b):
        yield Difference(Kind.TENSE, spanning(here), spanning(there))
    for there, here in _unmatched(*b, *a):
        yield Difference(Kind.TENSE, spanning(here), spanning(there))
    yield from _done_and_doing(side)
    yield from (found.mirrored() for found in _done_and_doing(side.other))
