"""The features of relevance: what a question and an answer share, and where both point."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from pairlens.checking.claims import polarity
from pairlens.checking.encoded import Encoded
from pairlens.checking.passages import letter_grams
from pairlens.ragged import Array, offsets_of
from pairlens.text.statement import Statement
from pairlens.text.values.value import ValueKind

_TERSE_WORDS = 4
_ASKS_NUMBER = re.compile(r"\b(?:when|how (?:many|much|long|old|far)|what (?:time|year))\b", re.I)
_ASKS = {
    "count": r"how many",
    "amount": r"how much|costs?|price|fee|total",
    "duration": r"how (?:long|old|soon|often|quickly)",
    "time": r"when|what (?:time|year|day|date)",
    "person": r"who|whom|whose",
    "place": r"where",
    "cause": r"why",
    "thing": r"what|which",
    "way": r"how (?:do|does|can|should|to|is|are)",
}
_CLAUSE_OPENERS = {".", ",", "?", "!", ":", ";", "-", "—"}
# From this cosine on, two words begin to count as the same.
_ALIKE = 0.3
_HEADINGS = 2
# How strongly a text's best statements draw its share from the others.
_SHARPNESS = 12
# A source that has less of an answer than this says nothing of the answer's topic.
_LEAST_KNOWN = 0.3


class Text:
    """A question, or the statements of an answer. The arrays have a row for each content word."""

    def __init__(self, parts: Sequence[Encoded]) -> None:
        self.parts = parts
        self.forms = [form for own in parts for form in own.forms]
        # A statement without content words is read whole.
        content = [np.array([form.content for form in own.forms]) for own in parts]
        masks = [own | ~own.any() for own in content]
        kept, self.starts = np.concatenate(masks), offsets_of([own.sum() for own in masks])[:-1]
        self.keys = np.array([form.key for form in self.forms])[kept]
        self.weight, self.table, self.top = (
            np.concatenate([getattr(own, name) for own in parts])[kept].astype(np.float32)
            for name in ("weight", "table", "top")
        )
        self.sentences = np.array([own.sentence for own in parts])
        self.whole = unit(np.array([len(own.forms) for own in parts]) @ self.sentences)

    @cached_property
    def outline(self) -> Array:
        """The vector of its first two words, which show its kind, and that of all its words."""
        words = np.concatenate([own.top for own in self.parts], dtype=np.float32)
        return np.concatenate([unit(words[:2].mean(axis=0)), unit(words.mean(axis=0))])

    @property
    def is_yes_or_no(self) -> bool:
        """Whether it says no more than that."""
        return bool(self.as_answer["gives_yes_or_no"]) and sum(f.content for f in self.forms) <= 1

    @cached_property
    def letter_grams(self) -> set[str]:
        return letter_grams([form for form in self.forms if form.content])

    @cached_property
    def as_question(self) -> dict[str, float]:
        """What it asks for."""
        words, language = [form.normal for form in self.forms], self.forms[0].language
        openers = [w for at, w in enumerate(words) if not at or words[at - 1] in _CLAUSE_OPENERS]
        text = " ".join(words) if language.has_grammar else ""  # The patterns are English.
        return {f"asks_{k}": bool(re.search(rf"\b(?:{p})\b", text)) for k, p in _ASKS.items()} | {
            "asks_number": bool(_ASKS_NUMBER.search(text)),
            "asks_yes_or_no": any(word in language.AUXILIARIES for word in openers),
            "asks_either": "or" in text.split(),
            "asks_openly": any(word in language.QUESTION_WORDS for word in words),
            "question_words": np.log(min(len(self.keys), 20)),
            "question_numbers": min(sum(form.number for form in self.forms), 3),
        }

    @cached_property
    def as_answer(self) -> dict[str, float]:
        """What it gives."""
        opening = " ".join(form.text for form in self.parts[0].forms).replace(" ,", ",")
        values = [value for own in self.parts[:3] for value in own.doc.values.values()]
        kinds = {value.kind for value in values if not value.loose}
        return {
            "terse": sum(form.content for form in self.forms) <= _TERSE_WORDS,
            "length": np.log(min(len(self.forms), 200)),
            "long": np.clip((len(self.forms) - 30) / 50, 0, 1),
            "gives_yes_or_no": polarity(opening, self.forms[0].language) is not None,
            "gives_number": any(form.number for form in self.forms),
            "gives_amount": ValueKind.AMOUNT in kinds,
            "gives_unit": any(value.units for value in values),
            "gives_money": any(sign in opening for sign in "$€£¥"),
            "gives_time": bool(kinds & {ValueKind.DATE, ValueKind.TIME, ValueKind.WEEKDAY}),
            "gives_name": any(form.name for form in self.forms),
            "gives_denial": bool(self.parts[0].doc.negation),
        }


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _mean(values: Array, weights: Array) -> float:
    return float(values @ weights / (weights.sum() + 1e-6))


def _likeness(a: Text, b: Text) -> Array:
    """From 0 to 1, of each word of `a` to each of `b`."""
    cosines = (a.table @ b.table.T + a.top @ b.top.T) / 2
    graded = np.maximum(cosines - _ALIKE, 0) / (1 - _ALIKE)
    return np.where(a.keys[:, None] == b.keys, 1, graded)


class Pointing:
    """Where a text points in a source. `shares` has each statement's share, by several measures."""

    def __init__(self, text: Text, source: Source) -> None:
        # For each word of the text, how well each statement has it, and how much that tells.
        own = np.maximum.reduceat(_likeness(text, source.text), source.text.starts, axis=1)
        self.held = own[:, source.read_with].max(axis=2)
        self.known = self.held.max(axis=1)
        self.rarity = text.weight / np.sqrt(np.maximum(np.square(self.held).sum(axis=1), 1))
        words = self.rarity @ self.held / self.rarity.sum()
        sentences = source.text.sentences[: len(source.read_with)]
        meaning = sentences @ text.whole
        self.scores = {"words": words, "meaning": meaning, "both": (words + meaning) / 2}
        raised = {name: np.exp(_SHARPNESS * score) for name, score in self.scores.items()}
        self.shares = {name: score / score.sum() for name, score in raised.items()}
        # Each word also points by itself, so that a text may point at several statements.
        sharp = self.held**3
        self.places = sharp / (sharp.sum(axis=1, keepdims=True) + 0.1)
        self.spread = unit(self.rarity @ self.places)
        self.centred = unit(text.whole - sentences.mean(axis=0))
        self.evidence = unit(self.shares["both"] @ sentences - sentences.mean(axis=0))


def texts_of(statements: Sequence[Statement]) -> list[str]:
    """What must be encoded to make a `Source` of them."""
    return [text for own in statements for text in (own.words, *own.context[-_HEADINGS:])]


class Source:
    """The statements of a row's sources, each read with its nearest headings."""

    def __init__(self, statements: Sequence[Statement], encoded: Mapping[str, Encoded]) -> None:
        headings = dict.fromkeys(part for own in statements for part in own.context[-_HEADINGS:])
        numbers = {heading: at for at, heading in enumerate(headings, len(statements))}
        parts = [encoded[words] for words in (*(own.words for own in statements), *headings)]
        self.text = Text(parts)
        self.read_with = np.repeat(np.arange(len(statements))[:, None], _HEADINGS + 1, axis=1)
        for at, own in enumerate(statements):
            above = [numbers[part] for part in own.context[-_HEADINGS:]]
            self.read_with[at, : len(above)] = above
        self._pointings: dict[Text, Pointing] = {}

    def pointing(self, text: Text) -> Pointing:
        if text not in self._pointings:
            self._pointings[text] = Pointing(text, self)
        return self._pointings[text]

    def bears_on(self, answer: Text) -> bool:
        known = _mean(self.pointing(answer).known, answer.weight)
        return known >= _LEAST_KNOWN and not answer.is_yes_or_no


def shared_features(question: Text, answer: Text) -> dict[str, float]:
    """Those without a source. A terse answer, such as "1932", shares little with any question."""
    asked, gives = question.as_question, answer.as_answer
    cosines, keys = answer.sentences @ question.whole, {form.key for form in answer.forms}
    held = np.array([form.key in keys for form in question.forms])
    weights = question.parts[0].weight * np.array([form.content for form in question.forms]) + 1e-3
    close = {
        "best_cosine": cosines.max(),
        "whole_cosine": answer.whole @ question.whole,
        "word_overlap": _mean(held, weights),
    }
    is_polar = question.forms[0].normal in question.forms[0].language.AUXILIARIES
    likeness, in_context = _likeness(question, answer), question.top @ answer.top.T
    ours, theirs = likeness.max(axis=1), likeness.max(axis=0)
    numbers = [form.key in keys for form in question.forms if form.number]
    names = [form.key in keys for form in question.forms if form.name]
    grams = question.letter_grams
    return {
        **asked,
        **gives,
        **close,
        **{f"{size}_{n}": gives[size] * x for size in ("terse", "long") for n, x in close.items()},
        "yes_or_no": is_polar and gives["gives_yes_or_no"],
        "unasked_yes_or_no": gives["gives_yes_or_no"] and not asked["asks_yes_or_no"],
        "bare_yes_or_no": answer.is_yes_or_no and asked["asks_yes_or_no"],
        "lacks_number": asked["asks_number"] and not gives["gives_number"],
        "first_cosine": cosines[0],
        "question_matched": _mean(ours, question.weight),
        "answer_matched": _mean(theirs, answer.weight),
        "best_match": (ours * question.weight).max(),
        "matches": np.log1p(ours @ question.weight),
        "misses": np.log1p((1 - ours) @ question.weight),
        "question_in_context": _mean(in_context.max(axis=1), question.weight),
        "answer_in_context": _mean(in_context.max(axis=0), answer.weight),
        "best_in_context": in_context.max(),
        "letter_overlap": len(grams & answer.letter_grams) / len(grams),
        "numbers_held": np.mean(numbers) - 0.5 if numbers else 0,
        "names_held": np.mean(names) - 0.5 if names else 0,
    }


def source_features(question: Text, answer: Text, source: Source) -> dict[str, float]:
    """Whether the two point at the same statements, and share what is rare in the source."""
    asked, given = source.pointing(question), source.pointing(answer)
    found: dict[str, float] = {}
    for name, ours in asked.scores.items():
        theirs = given.scores[name]
        found |= {
            f"{name}_agreement": np.sqrt(asked.shares[name] * given.shares[name]).sum(),
            f"{name}_lift": np.log(asked.shares[name] @ given.shares[name] * len(ours)),
            f"{name}_correlation": float(unit(ours - ours.mean()) @ unit(theirs - theirs.mean())),
            f"{name}_question_gap": ours.max() - ours[given.scores["both"].argmax()],
            f"{name}_answer_gap": theirs.max() - theirs[asked.scores["both"].argmax()],
            f"{name}_question_best": ours.max(),
            f"{name}_answer_best": theirs.max(),
        }
    likeness = _likeness(question, answer)
    ours, theirs = likeness.max(axis=1), likeness.max(axis=0)
    # A word is also covered if it stands in the statements that the other text points at.
    by_evidence = np.maximum(ours, asked.held @ given.shares["both"])
    by_question = np.maximum(theirs, given.held @ asked.shares["both"])
    passed_over = np.maximum(asked.known - by_evidence, 0) * asked.rarity
    unasked = np.maximum(given.known - by_question, 0) * given.rarity
    # `news` weighs what the answer adds to the question, and `unmet` what it leaves out of it.
    together = asked.places @ given.places.T
    news, unmet = given.rarity * (1 - theirs), asked.rarity * (1 - ours)
    near = np.convolve(given.shares["both"], [1, 0, 1])[1:-1]
    return found | {
        "spread_cosine": asked.spread @ given.spread,
        "news_cosine": asked.spread @ unit(news @ given.places),
        "rest_cosine": unit(unmet @ asked.places) @ unit(news @ given.places),
        "question_together": _mean(together.max(axis=1), asked.rarity),
        "answer_together": _mean(together.max(axis=0), given.rarity),
        "most_together": together.max(),
        "news_asked": _mean(given.places @ asked.shares["both"], news),
        "neighbours": near @ asked.shares["both"],
        "question_focus": asked.shares["both"].max(),
        "answer_focus": given.shares["both"].max(),
        "question_known": _mean(asked.known, question.weight),
        "answer_known": _mean(given.known, answer.weight),
        "statements": np.log(len(source.read_with)),
        "centred_cosine": asked.centred @ given.centred,
        "evidence_cosine": asked.evidence @ given.evidence,
        "question_to_evidence": asked.centred @ given.evidence,
        "answer_to_evidence": given.centred @ asked.evidence,
        "cosine_over_source": answer.whole @ question.whole - asked.scores["meaning"].max(),
        "cosine_rank": (asked.scores["meaning"] > answer.whole @ question.whole).mean(),
        "match_over_source": _mean(ours, asked.rarity) - asked.scores["words"].max(),
        "rare_question_matched": _mean(ours, asked.rarity),
        "rare_answer_matched": _mean(theirs, given.rarity),
        "rarest_match": (ours * asked.rarity).max(),
        "rare_matches": np.log1p(ours @ asked.rarity),
        "new_matches": np.log1p(np.maximum(ours - asked.known, 0) @ question.weight),
        "question_covered": _mean(by_evidence, asked.rarity),
        "answer_covered": _mean(by_question, given.rarity),
        "passed_over": np.log1p(passed_over.sum()),
        "most_passed_over": passed_over.max(),
        "unasked": unasked.sum() / given.rarity.sum(),
        "most_unasked": unasked.max(),
    }
