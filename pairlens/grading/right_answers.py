"""How a question's right answers use their words, and the answers that use them the other way.

Texts are lists of their words' keys. Weights and thresholds were chosen on SciEntsBank's training
split, with each answer left out in turn.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from math import log, log1p

from pairlens.differences.swap import trades_places
from pairlens.grading.guards import Guard, Stance, doc_of, is_negation_of
from pairlens.text.doc import Doc
from pairlens.text.language import Language

Keys = Sequence[str]

# For the first two content words after a negator: the weights of the log counts of right answers
# that affirm the word, and that deny it.
_SCOPE_WEIGHTS = ((0.4, 1.2), (0.35, 0.45))
_SCOPE_REACH = 5
# From these scores on, about 3 right answers in 100 seem negated, and 1 in 100 swapped.
_NEGATED_FROM, _SWAPPED_FROM = 2.3, 4.2
# Unless the entailment model finds a contradiction, more is asked: about 5 in 1,000 then seem so.
_STRICTER = 1.7
# Only nouns that stand this close may have traded places.
_SWAP_REACH = 25


def _denials(answer: Doc) -> dict[int, list[int]]:
    """Each negator, with the first content words of its scope.

    An opening "No" is a reply, though the comma that shows it is not remembered.
    """
    return {
        negator: [at for at in scope[:_SCOPE_REACH] if answer.forms[at].content][
            : len(_SCOPE_WEIGHTS)
        ]
        for negator, scope in answer.negation.items()
        if negator or answer.keys[0] != "no"
    }


def _contexts(keys: Keys, at: int, language: Language) -> Iterator[tuple[str, ...]]:
    """On each side of a place: the next word, the next two, and the near content words."""
    sides = {"before": keys[max(at - 8, 0) : at][::-1], "after": keys[at + 1 : at + 9]}
    for name, side in sides.items():
        words = [key for key in side if key not in language.ARTICLES]
        yield from {(name, *words[:1]), (name, *words[:2])}
        content = [key for key in words[:4] if key not in language.FUNCTION_WORDS]
        yield from ((f"somewhere {name}", key) for key in content[:2])


class RightAnswers:
    """Each counter holds the number of answers that have a thing."""

    def __init__(self, answers: Sequence[Keys], language: Language) -> None:
        self._answers, self._language = [doc_of(keys, language) for keys in answers], language
        self._affirmed, self._denied = Counter[str](), Counter[str]()
        self._bigrams = Counter[tuple[str, str]]()
        self._contexts = Counter[tuple[str, tuple[str, ...]]]()
        denying = 0
        for answer in self._answers:
            keys, denied = answer.keys, {at for scope in _denials(answer).values() for at in scope}
            denying += bool(denied)
            self._denied.update({keys[at] for at in denied})
            self._affirmed.update({key for at, key in enumerate(keys) if at not in denied})
            self._bigrams.update(set(pairwise(keys)))
            content = (at for at, key in enumerate(keys) if key not in language.FUNCTION_WORDS)
            self._contexts.update(
                {(keys[at], c) for at in content for c in _contexts(keys, at, language)}
            )
        self._denial_surprise = -log((denying + 0.5) / (len(answers) + 2))

    def guard(self, keys: Keys, by_reference: Guard, stance: Stance) -> Guard:
        """The answer's guard. A negation that right answers have too overrules `by_reference`."""
        answer, language = doc_of(keys, self._language), self._language
        denials = {at: [keys[n] for n in scope] for at, scope in _denials(answer).items()}
        margin = _STRICTER * (stance < Stance.MAY_CONTRADICT)
        if stance != Stance.ENTAILS and (
            any(is_negation_of(answer, own) for own in self._answers)
            or any(
                self._denial_score(keys, *own) >= _NEGATED_FROM + margin for own in denials.items()
            )
        ):
            return Guard.NEGATED
        if any(trades_places(keys, own.keys, language) for own in self._answers) or any(
            score >= _SWAPPED_FROM + margin for score in self._swap_scores(keys)
        ):
            return Guard.SWAPPED
        denied = [scope[0] for scope in denials.values() if scope]
        return Guard.NONE if denied and all(self._denied[key] for key in denied) else by_reference

    def _denial_score(self, keys: Keys, negator: int, scope: Keys) -> float:
        """High if right answers seldom deny anything, and often say this without the negator."""
        around = keys[negator - 1] if negator else "", "".join(keys[negator + 1 : negator + 2])
        if not (self._bigrams[around] or any(self._affirmed[key] for key in scope)):
            return 0
        words = sum(
            affirming * log1p(self._affirmed[key]) - denying * log1p(self._denied[key])
            for key, (affirming, denying) in zip(scope, _SCOPE_WEIGHTS, strict=False)
        )
        return words + log1p(self._bigrams[around]) + 0.9 * self._denial_surprise

    def _swap_scores(self, keys: Keys) -> Iterator[float]:
        """For any two nouns, how much better they would fit in each other's places."""
        nouns = [
            at
            for at, key in enumerate(keys)
            if key not in self._language.FUNCTION_WORDS
            and not self._language.ARTICLES.isdisjoint(keys[max(at - 2, 0) : at])
        ]
        for places in combinations(nouns, 2):
            if places[1] - places[0] > _SWAP_REACH:
                continue
            swapped = list(keys)
            swapped[places[0]], swapped[places[1]] = keys[places[1]], keys[places[0]]
            gains = [self._fit(swapped, at) - self._fit(keys, at) for at in places]
            if min(gains) >= 0 and trades_places(keys, swapped, self._language):
                yield sum(gains)

    def _fit(self, keys: Keys, at: int) -> float:
        return sum(
            log1p(self._contexts[keys[at], context])
            for context in _contexts(keys, at, self._language)
        )


@lru_cache(maxsize=256)
def right_answers(language: Language, *texts: str) -> RightAnswers:
    """From texts of keys with spaces between them. A question's answers are counted once."""
    return RightAnswers([text.split() for text in texts], language)
