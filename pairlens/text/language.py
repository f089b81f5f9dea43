"""What differs between languages. `English` overrides this generic language.

A method asks its words' language for a list, and finds nothing where the list is empty. So a
language gains a rule when it is given that rule's lists. `english.py` explains each of them.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

_NONE = frozenset[str]()
_NEVER = "(?!)"  # A pattern that matches nothing.
# An answer may be no more than one of these, in whatever language.
_YES = frozenset(
    "yes ja oui sí sì sim tak ano áno da igen kyllä jah jā taip evet ya ναι да так այո כן نعم بله "
    "ہاں हाँ हां होय હા ใช่ có 是 是的 对 はい 네 예".split()
)
_NO = frozenset(
    "no nein non não nee nej nei nie ne nu nem ei nē hayır tidak όχι нет не ні ոչ לא لا نه خیر "
    "نہیں नहीं नाही ના ไม่ ไม่ใช่ không 不 不是 否 いいえ 아니요 아니오".split()
)


def any_of(words: Iterable[str]) -> str:
    """A pattern that matches each of these words, the longest first."""
    return "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w)))) or _NEVER


@dataclass(frozen=True)
class Language:
    """`code` is that of ISO 639-1, if the language is known.

    With `has_grammar` there is a tagger, a chunker and a dictionary, which most flags need.
    """

    code: str | None
    has_grammar: ClassVar[bool] = False

    # Closed word classes.
    AND_WORDS: ClassVar[frozenset[str]] = frozenset("and und et y och og и &".split())
    ARTICLES: ClassVar[frozenset[str]] = _NONE
    AUXILIARIES: ClassVar[frozenset[str]] = _NONE
    BE: ClassVar[frozenset[str]] = _NONE
    BINDING: ClassVar[frozenset[str]] = _NONE
    COORDINATORS: ClassVar[frozenset[str]] = _NONE
    DETERMINERS: ClassVar[frozenset[str]] = _NONE
    FUNCTION_WORDS: ClassVar[frozenset[str]] = _NONE
    NEVER_AFTER_ARTICLE: ClassVar[frozenset[str]] = _NONE
    OR_WORDS: ClassVar[frozenset[str]] = frozenset({"or"})
    POSSESSIVE_DETERMINERS: ClassVar[frozenset[str]] = _NONE
    PREPOSITIONS: ClassVar[frozenset[str]] = _NONE
    PRONOUNS: ClassVar[frozenset[str]] = _NONE
    QUANTIFIERS: ClassVar[frozenset[str]] = _NONE
    SUBORDINATORS: ClassVar[frozenset[str]] = _NONE

    # Spellings.
    ABBREVIATED: ClassVar[Mapping[str, frozenset[str]]] = {}
    MINOR_WORDS: ClassVar[frozenset[str]] = _NONE
    SIGN_WORDS: ClassVar[Mapping[str, str]] = {}
    SPELLING_VARIANTS: ClassVar[Mapping[str, str]] = {}

    # Numbers, dates and names.
    APPROXIMATORS: ClassVar[frozenset[str]] = _NONE
    BOUNDS: ClassVar[frozenset[str]] = _NONE
    BOUNDS_BEFORE: ClassVar[Mapping[str, str]] = {}
    CALCULATION_CUES: ClassVar[Sequence[frozenset[str]]] = ()
    IMPLIED_VALUES: ClassVar[Mapping[str, str]] = {}
    GAIN_WORDS: ClassVar[frozenset[str]] = _NONE
    LOSS_WORDS: ClassVar[frozenset[str]] = _NONE
    FRONTING_WORDS: ClassVar[frozenset[str]] = _NONE
    POINTER_WORDS: ClassVar[frozenset[str]] = _NONE
    VERSION_NAMES: ClassVar[frozenset[str]] = _NONE
    VALUE_WORDS: ClassVar[frozenset[str]] = _NONE
    BOUNDS_AFTER: ClassVar[Mapping[str, str]] = {}
    AND_A_HALF: ClassVar[frozenset[str]] = _NONE
    BELOW_ZERO: ClassVar[frozenset[str]] = _NONE
    BETWEEN: ClassVar[frozenset[str]] = _NONE
    INDEFINITE_ARTICLES: ClassVar[frozenset[str]] = _NONE
    MINUS_WORDS: ClassVar[frozenset[str]] = _NONE
    RANGE_WORDS: ClassVar[frozenset[str]] = _NONE
    ROUGHLY: ClassVar[frozenset[str]] = _NONE
    UNIT_QUALIFIERS: ClassVar[frozenset[str]] = _NONE
    DAYS_AND_SEASONS: ClassVar[frozenset[str]] = _NONE
    MODALS_AS_NAMES: ClassVar[frozenset[str]] = _NONE
    RATE_WORDS: ClassVar[frozenset[str]] = _NONE
    BATCH_WORDS: ClassVar[frozenset[str]] = _NONE
    REPETITIONS: ClassVar[frozenset[str]] = _NONE
    TITLES: ClassVar[frozenset[str]] = _NONE
    MONTHS: ClassVar[Sequence[str]] = ()
    ORDINALS: ClassVar[Sequence[str]] = ()
    WEEKDAYS: ClassVar[Sequence[str]] = ()
    SIZE_WORDS: ClassVar[frozenset[str]] = _NONE
    RELATIVE_DAYS: ClassVar[Sequence[str]] = ()
    DAY_GROUPS: ClassVar[Mapping[str, range]] = {}
    CLOSED_WORDS: ClassVar[frozenset[str]] = _NONE
    RATE_ADVERBS: ClassVar[Mapping[str, str]] = {}

    # Formulas.
    FORMULA_PHRASES: ClassVar[Sequence[tuple[str, str]]] = ()
    OPERATOR_WORDS: ClassVar[Mapping[str, str]] = {}
    QUANTITY_LETTERS: ClassVar[Mapping[str, str]] = {}
    CALCULATING: ClassVar[str] = _NEVER
    NO_FORMULA: ClassVar[str] = _NEVER
    ASKS_FOR_FORM: ClassVar[str] = _NEVER
    ASKS_FOR_RELATION: ClassVar[str] = _NEVER

    # Claims about tables.
    CHANGE_WORDS: ClassVar[frozenset[str]] = _NONE
    EXCLUDING_WORDS: ClassVar[frozenset[str]] = _NONE
    MEAN_WORDS: ClassVar[frozenset[str]] = _NONE
    NARROWING_WORDS: ClassVar[frozenset[str]] = _NONE
    PRICE_WORDS: ClassVar[frozenset[str]] = _NONE
    RANKING_WORDS: ClassVar[frozenset[str]] = _NONE
    TOTAL_ROWS: ClassVar[frozenset[str]] = _NONE
    TOTAL_WORDS: ClassVar[frozenset[str]] = _NONE
    COMPARATIVES: ClassVar[Mapping[str, int]] = {}
    SUPERLATIVES: ClassVar[Mapping[str, int]] = {}
    SCALES: ClassVar[Mapping[str, tuple[int, str]]] = {}
    HOW_MANY: ClassVar[str] = _NEVER
    CLAUSE_JOINT: ClassVar[str] = _NEVER
    THAN_ALL: ClassVar[str] = _NEVER
    TOP_FEW: ClassVar[str] = _NEVER
    OF_ALL: ClassVar[str] = _NEVER

    # Negation and opposites.
    CONVERSE_VERBS: ClassVar[frozenset[str]] = _NONE
    IMPLICIT_NEGATORS: ClassVar[frozenset[str]] = _NONE
    NEGATING_BEFORE: ClassVar[Mapping[str, str | None]] = {}
    NEGATORS: ClassVar[frozenset[str]] = _NONE
    SCOPE_ENDS: ClassVar[frozenset[str]] = _NONE
    SYNONYMS_OF_NOT: ClassVar[frozenset[str]] = _NONE
    SWITCHING_VERBS: ClassVar[frozenset[str]] = _NONE
    NEGATING_PREFIXES: ClassVar[tuple[str, ...]] = ()
    NEGATION_IDIOMS: ClassVar[Mapping[str, Collection[str]]] = {}
    OPPOSED_PREFIXES: ClassVar[Sequence[tuple[str, str]]] = ()

    # Clauses, roles and rewording.
    CLAUSE_OPENERS: ClassVar[frozenset[str]] = _NONE
    DEGREE_WORDS: ClassVar[frozenset[str]] = _NONE
    INTENSIFIERS: ClassVar[frozenset[str]] = _NONE
    FILLERS: ClassVar[frozenset[str]] = _NONE
    LIGHT_WORDS: ClassVar[frozenset[str]] = _NONE
    LIST_SEPARATORS: ClassVar[frozenset[str]] = _NONE
    NOT_WORTH_QUOTING: ClassVar[frozenset[str]] = _NONE
    ORDERING_CONJUNCTIONS: ClassVar[frozenset[str]] = _NONE
    ROLE_MARKERS: ClassVar[frozenset[str]] = _NONE
    SYMMETRIC_RELATIONS: ClassVar[frozenset[str]] = _NONE
    JOINING_VERBS: ClassVar[frozenset[str]] = _NONE
    SPEECH_VERBS: ClassVar[frozenset[str]] = _NONE
    PARTIAL_QUANTIFIERS: ClassVar[frozenset[str]] = _NONE
    SCOPED_QUANTIFIERS: ClassVar[frozenset[str]] = _NONE
    TOTAL_NEGATORS: ClassVar[frozenset[str]] = _NONE
    PREPOSITION_VARIANTS: ClassVar[Mapping[str, str]] = {}
    AUXILIARY_TENSES: ClassVar[Mapping[str, str]] = {}
    CONTRACTIONS: ClassVar[Mapping[str, str]] = {}
    QUESTION_WORDS: ClassVar[Mapping[str, str]] = {}
    HOW_TO: ClassVar[tuple[str, str]] = _NEVER, ""
    AS_ASKED: ClassVar[Mapping[str, str]] = {}
    SUBJECT_PRONOUNS: ClassVar[Mapping[str, str]] = {}
    AS_ANSWERED: ClassVar[Mapping[str, str]] = {}

    # Claims and answers.
    BACK_REFERENCES: ClassVar[frozenset[str]] = _NONE
    CONTRAST_WORDS: ClassVar[frozenset[str]] = _NONE
    FALSITY_WORDS: ClassVar[frozenset[str]] = _NONE
    NO_WORDS: ClassVar[frozenset[str]] = _NO
    POINTING_WORDS: ClassVar[frozenset[str]] = _NONE
    POLAR_FILLERS: ClassVar[frozenset[str]] = _YES | _NO
    SOURCE_WORDS: ClassVar[frozenset[str]] = _NONE
    THAT_WORDS: ClassVar[frozenset[str]] = _NONE
    WHETHER: ClassVar[frozenset[str]] = _NONE
    YES_WORDS: ClassVar[frozenset[str]] = _YES
    FIELD_VALUES: ClassVar[Mapping[str, frozenset[str]]] = {
        "no": frozenset({"false"}),
        "unknown": frozenset({"null"}),
        "yes": frozenset({"true"}),
    }
    ASIDE_OPENERS: ClassVar[str] = _NEVER
    BIBLIOGRAPHY: ClassVar[str] = _NEVER
    COMPARING: ClassVar[str] = _NEVER
    DETAIL: ClassVar[str] = _NEVER
    NO_ANSWER: ClassVar[str] = _NEVER
    OPEN_QUESTION: ClassVar[str] = _NEVER
    REFUSAL: ClassVar[str] = _NEVER
    RUBRIC_OPENING: ClassVar[str] = _NEVER
    SHORT_REPLY: ClassVar[str] = _NEVER
    SIGN_OFF: ClassVar[str] = _NEVER
    SOURCE_ORDINAL: ClassVar[str] = _NEVER
    TURN: ClassVar[str] = "; "
    VERDICT: ClassVar[str] = _NEVER

    @staticmethod
    def opposites() -> Mapping[str, Collection[str]]:
        return {}


GENERIC = Language(None)
