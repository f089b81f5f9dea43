"""The semantic role of each word in its clause, read from tags and word order."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.differences.sides import Side
from pairlens.text.tagger import VERBS, Tag

SemanticRole = tuple[str, ...]
AGENT, PATIENT = "agent", "patient"

_HEADS = frozenset({Tag.NOUN, Tag.NAME, Tag.NUMBER, Tag.PRONOUN})
_IN_PHRASE = _HEADS | {Tag.DETERMINER, Tag.ADJECTIVE, Tag.POSSESSIVE}
_AFTER_PHRASE = (Tag.PREPOSITION, Tag.MARK)


def _phrases(side: Side, clause: range) -> Iterator[range]:
    """The noun phrases of a clause."""
    start = None
    for at in clause:
        tag = side.tags[at]
        inside = tag in _IN_PHRASE or side.keys[at] == "-" or _is_gerund_alone(side, at)
        if start is not None:
            after_head = side.tags[at - 1] in _HEADS and not _is_possessive(side, at - 1)
            fresh = tag in (Tag.DETERMINER, Tag.PRONOUN)
            alone = side.tags[at - 1] == Tag.PRONOUN or (side.keys[at - 1] == "her" and fresh)
            if not inside or (after_head and fresh) or (alone and not _is_possessive(side, at - 1)):
                yield range(start, at)
                start = None
        if inside and start is None:
            start = at
    if start is not None:
        yield range(start, clause.stop)


def _is_gerund_alone(side: Side, at: int) -> bool:
    """Between a preposition and the next, or the end, it is a noun: "from checking to savings"."""
    follows = side.tags[at + 1] if at + 1 < len(side.tags) else Tag.MARK
    is_alone = side.key(at - 1) in side.language.PREPOSITIONS and follows in _AFTER_PHRASE
    return is_alone and side.forms[at].normal.endswith("ing")


def _is_possessive(side: Side, at: int) -> bool:
    return side.keys[at] in side.language.POSSESSIVE_DETERMINERS or (
        side.keys[at] == "her" and side.key(at + 1) != "" and side.forms[at + 1].content
    )


def _verb(side: Side, clause: range, phrase: range) -> tuple[int, bool] | None:
    """The verb that governs a phrase, and whether the phrase stands before it."""
    verbs = [at for at in clause if side.tags[at] in VERBS]
    main = [at for at in verbs if side.tags[at] != Tag.AUXILIARY] or verbs
    if earlier := [at for at in main if at < phrase.start]:
        return earlier[-1], False
    return (main[0], True) if main else None


def _is_passive(side: Side, verb: int, clause: range) -> bool:
    if side.tags[verb] == Tag.AUXILIARY or side.forms[verb].normal.endswith("ing"):
        return False
    before = side.keys[clause.start : verb]
    has_auxiliary = any(key in side.language.BE or key == "get" for key in before[-4:])
    past = side.tags[verb] == Tag.PARTICIPLE or side.forms[verb].normal.endswith("ed")
    return (has_auxiliary and past) or (side.key(verb + 1) == "by" and "have" not in before)


def _is_inverted(side: Side, verb: int) -> bool:
    """Whether the speaker follows the verb, and ends the sentence: "Hello, said Ann"."""
    if side.keys[verb] not in side.language.SPEECH_VERBS:
        return False
    sentence = side.sentences[verb]
    # Two commas may enclose an aside: "Ann, a nurse, asked Bo".
    has_one_comma = side.key(verb - 1) == "," and side.keys[sentence.start : verb].count(",") == 1
    ends_quote = side.key(verb - 1) in ('"', "'") and side.key(verb - 2) in (",", "!", "?")
    is_last = all(
        tag in _IN_PHRASE or tag == Tag.MARK for tag in side.tags[verb + 1 : sentence.stop]
    )
    return (has_one_comma or ends_quote) and is_last


def roles(side: Side, terms: list[str]) -> Iterator[tuple[int, SemanticRole]]:
    """Words with their roles. A passive gives the roles of its active; listed items share one.

    `terms` says what to call each word, so that both sides use the same terms.
    """
    for clause in dict.fromkeys(side.clauses):
        opening = side.language.ORDERING_CONJUNCTIONS.intersection(
            side.keys[clause.start : clause.start + 2]
        )
        marker = ("clause", min(opening, default=""))
        yield from ((at, marker) for at in clause if side.forms[at].content)
        role: SemanticRole = ()
        last, head = clause.start, -1
        phrases = list(_phrases(side, clause))
        for number, phrase in enumerate(phrases):
            between = side.keys[last : phrase.start]
            if not (role and between and set(between) <= side.language.COORDINATORS | {","}):
                followed = number + 1 < len(phrases) and phrases[number + 1].start == phrase.stop
                role = _role(side, clause, phrase, terms, head, followed)
            last, head = phrase.stop, phrase.stop - 1
            while head > phrase.start and side.tags[head] not in _HEADS and len(terms[head]) > 1:
                head -= 1
            yield head, role
            for at in range(phrase.start, head):
                if side.key(at + 1) == "'s":
                    yield at, ("of", terms[head])
                elif side.forms[at].content:
                    yield at, ("modifies", terms[head], *role)


def _role(
    side: Side, clause: range, phrase: range, terms: list[str], previous: int, followed: bool
) -> SemanticRole:
    before = phrase.start - 1
    marker = side.key(before) if before >= 0 and side.tags[before] == Tag.PREPOSITION else ""
    if marker == "of" and previous >= 0:
        return "of", terms[previous]
    if not (found := _verb(side, clause, phrase)):
        return (side.language.PREPOSITION_VARIANTS.get(marker, marker),)
    verb, leads = found
    passive = _is_passive(side, verb, clause)
    name = "be" if side.keys[verb] in side.language.BE else terms[verb]
    if marker == "by" and passive:
        return AGENT, name
    if marker and not (leads and marker in side.language.ORDERING_CONJUNCTIONS):
        return (side.language.PREPOSITION_VARIANTS.get(marker, marker),)
    if _is_inverted(side, verb):
        return PATIENT if leads else AGENT, name
    if leads:
        return PATIENT if passive else AGENT, name
    return ("to",) if followed else (PATIENT, name)
