"""A short reference, such as "1989": its features, and the rules that settle it without a model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pairlens.checking.evidence import Match
from pairlens.checking.features import MATCHED
from pairlens.text.doc import Doc
from pairlens.text.grammar import is_fragment
from pairlens.text.language import Language
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.lists import bare_items
from pairlens.text.values.value import states
from pairlens.text.wordnet import Relation

# A negator denies a word if fewer than so many other content words stand between them.
_NEGATION_WINDOW = 2


def _is_denied(answer: Doc, at: int, reference: Sequence[str]) -> bool:
    clause = answer.clauses[at].start
    if clause and answer.negated[clause - 1] and answer.keys[clause] in answer.language.WHETHER:
        return True  # "I do not know whether it is Paris."
    negator = at - answer.negated[at]
    between = [f for f in answer.forms[negator + 1 : at] if f.content and f.key not in reference]
    is_near = negator < at and len(between) < _NEGATION_WINDOW
    return is_near and answer.keys[negator] not in reference


def _has_other_sign(answer: Doc, reference: Doc) -> bool:
    given = answer.values.values()
    return any(
        any(states(own, replace(value, amount=-value.amount)) for own in given)
        for value in reference.values.values()
        if not any(states(own, value) for own in given)
    )


def _drops_negator(answer: Doc, reference: Doc, question: Doc) -> bool:
    """Whether the answer is only what the reference denies, as "Guilty" for "not guilty"."""
    scopes = (reference.forms[at] for scope in reference.negation.values() for at in scope)
    denied = {form.key for form in scopes if form.content and not form.number}
    given = {form.key for form in answer.forms if form.content}
    return bool(denied) and not answer.negation and denied <= given <= {*denied, *question.keys}


def _is_one_of_many(answer: Doc, expected: set[str], lexicon: Lexicon) -> bool:
    """Whether the answer is only a choice or a list, with the `expected` words among others."""
    words, language = re.sub(r"\([^()]*\)", "", answer.given), lexicon.language
    ours = [
        any(form.content and form.key in expected for form in lexicon.forms(item))
        for item in bare_items(words, language, alternatives=True)
    ]
    if not language.OR_WORDS.isdisjoint(answer.keys):
        return any(ours) and not all(ours)
    return any(ours) and ours.count(False) >= 2 and is_fragment(words, lexicon)


def _is_another_of_its_kind(answer: Doc, reference: Doc, question: Doc, lexicon: Lexicon) -> bool:
    """Whether each is one word, and WordNet has them side by side, as "mitosis" and "meiosis"."""
    given = [form for form in answer.forms if form.content and form.key not in question.keys]
    wanted = [form for form in reference.forms if form.content]
    if len(given) != 1 or len(wanted) != 1 or wanted[0].key in answer.keys:
        return False
    if answer.negation or reference.negation:  # "Innocent" is "not guilty".
        return False
    bases = given[0].bases, wanted[0].bases
    (relation,) = lexicon.wordnet.relations(bases, np.array([0]), np.array([1])).tolist()
    is_alike = relation & (Relation.SYNONYM | Relation.NARROWER | Relation.KIN)
    return bool(relation & (Relation.SIBLING | Relation.ANTONYM)) and not is_alike


def _main_clause(words: str, language: Language) -> str:
    return re.split(f"{language.ASIDE_OPENERS}|{language.COMPARING}", words)[0].strip(" ,") or words


def short_answer_description(
    found: Match, best: int, question: Sequence[Form], expected: set[str], lexicon: Lexicon
) -> dict[str, float]:
    """`best` is the answer's best passage. `expected` has the words of all the row's references."""
    source, reference, language = found.source, found.claim.forms, lexicon.language
    bounds = source.of_unit.offsets[best : best + 2]
    forms = source.forms[slice(*bounds)]
    ours = [form.key for form in reference if not form.mark]
    known = {*ours, *(form.key for form in question)}
    back = found.strength[:, slice(*np.searchsorted(found.words, bounds))].max(axis=0)
    further = [
        f
        for f, own in zip(forms, back, strict=True)
        if f.content and own < MATCHED and f.key not in known
    ]
    letters, theirs = ("".join(f.normal for f in own if not f.mark) for own in (reference, forms))
    trigrams = [letters[at : at + 3] in theirs for at in range(max(len(letters) - 2, 1))]
    lacks_number = any(form.number and form.key not in source.counts for form in reference)
    main_clause = lexicon.forms(_main_clause(source.passages[0].words, language))
    return {
        "nothing_else": float(not further),
        "letter_overlap": float(np.mean(trigrams)),
        "other_number": float(lacks_number and any(form.number for form in further)),
        "in_passing": float(
            not any(form.content and form.key in ours for form in main_clause)
            and any(form.content and form.key not in known | expected for form in main_clause)
        ),
    }


def settled(
    answer: Doc,
    reference: Doc,
    question: Doc,
    in_passing: bool,
    expected: set[str],
    lexicon: Lexicon,
) -> tuple[float, float] | None:
    """The entailment and the contradiction, if the words of the answer's best passage decide."""
    language = lexicon.language
    keys, ours = ([f.key for f in own.forms if not f.mark] for own in (answer, reference))
    mentions = [at for at, form in enumerate(answer.forms) if form.content and form.key in ours]
    copied = bool(ours) and any(keys[at : at + len(ours)] == ours for at in range(len(keys)))
    # To "Which title did he not win?", the right answer is a denial.
    may_deny = copied and mentions and not question.negation
    if may_deny and all(_is_denied(answer, at, ours) for at in mentions):
        return 0, 1
    if _has_other_sign(answer, reference) or _drops_negator(answer, reference, question):
        return 0, 1
    is_choice = not language.OR_WORDS.isdisjoint(ours)
    if mentions and not is_choice and _is_one_of_many(answer, expected, lexicon):
        return 0, 0
    if _is_another_of_its_kind(answer, reference, question, lexicon):
        return 0, 0
    doubts = {answer.keys[at] for at in answer.negation} | (language.CONTRAST_WORDS & {*keys})
    # Where negators are not known, only the reference alone is beyond doubt.
    is_plain = doubts <= {*ours} if language.has_grammar else keys == ours
    return (1, 0) if copied and is_plain and not in_passing else None
