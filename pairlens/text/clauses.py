"""Clauses: the parts of a sentence that each have a verb."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pairlens.text.lexicon import Form
from pairlens.text.tagger import VERBS


def clause_starts(forms: Sequence[Form], tags: Sequence[int], sentence: range) -> Iterator[int]:
    """A comma or a conjunction opens a clause if there is a verb on both sides of it.

    A denial, as in ", not Paris", needs no verb of its own.
    """
    language = forms[0].language
    openers = [at for at in sentence[1:] if forms[at].key in language.CLAUSE_OPENERS]
    yield sentence.start
    had_verb = False
    for start, end in zip([sentence.start, *openers], [*openers, sentence.stop], strict=True):
        has_verb = not VERBS.isdisjoint(tags[start:end])
        is_denial = start + 1 < sentence.stop and forms[start + 1].key in language.NEGATORS
        if had_verb and (has_verb or is_denial):
            yield start
            had_verb = False
        had_verb |= has_verb
