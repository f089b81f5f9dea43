"""Whether two formulas, in words or in signs, are the same. What is in doubt is left undecided."""

from __future__ import annotations

import math
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import permutations, product
from random import Random
from typing import NamedTuple

from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.language import Language
from pairlens.text.values.parser import find_values

_LONGEST, _MOST_NAMES, _POINTS = 160, 6, 24
# Results this close may differ only by a rounded constant, as 3.14 does from π.
_ROUNDED = 0.05
_SIGNS = str.maketrans("×·⋅∙÷∕⁄−–[]", "****///--()")
_TOKEN = re.compile(r"(?<![/^])\d+/\d+(?![\d.,^])|\d*[.,]?\d+|π|[^\W\d_π]+(?:_?\d+)?|\S")
# "f(x)" and "O(n)" are no products, and the exponents of "x^1/2" and "e^2x" have no clear end.
_UNCLEAR = re.compile(r"[fgOPΘΩ]\(|\^-?1/\d|[e\d]\^-?(?:\d+[^\W\d]|[^\W\d]\w)")
_NUMBER = re.compile(r"\d+/\d+|\d*\.\d+")
_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    "^": math.pow,  # It overflows at once, where a power of integers would run on.
}
# An operator that was a word has a "~", and "" joins neighbours. How tightly those bind is open:
# "a plus b over c", "a/bc". Each reading gives every operator its precedence.
_READINGS = [
    {"+": 3, "-": 3, "~+": 3, "~-": 3, "*": 4, "/": 4, "^": 7}
    | dict(zip(("~*", "~/", "", "√"), levels, strict=True))
    for levels in product((4, 2), (4, 1), (4, 5), (7, 1))
]
_SYMBOLS = {*_READINGS[0], "(", ")", "="}
_ELEMENTS = re.compile(
    r"(?:(?:A[cglmrstu]|B[aehikr]?|C[adeflmnorsu]?|D[bsy]|E[rsu]|F[elmr]?|G[ade]|H[efgos]?|I[nr]?"
    r"|Kr?|L[airuv]|M[cdgnot]|N[abdehiop]?|O[gs]?|P[abdmortu]?|R[abefghnu]|S[bcegimnr]?"
    r"|T[abcehilms]|[UVW]|Xe|Yb?|Z[nr])\d*)+"
)
# Compounds, units and genotypes, each with what tells two apart: "kB" is "KB", and "Tt" is "tT".
_CASED: list[tuple[re.Pattern[str], Callable[[str], object]]] = [
    (_ELEMENTS, str),
    (re.compile(r"[mMpP](?:[WVAJNLgmsΩ]|Hz|Pa|eV|Wh)"), str),
    (re.compile(r"[kKMGT][bB](?:ps)?"), operator.itemgetter(1)),
    (re.compile(r"(?:([a-hj-wyz])\1){1,3}", re.I), sorted),
]

Token = str | float


class _Formula(NamedTuple):
    """`subject` is the left side, if there is one. `tokens` are the right side."""

    subject: str | None
    tokens: list[Token]

    @property
    def names(self) -> set[str]:
        return {token for token in self.tokens if _is_name(token) and isinstance(token, str)}


def _is_name(token: Token) -> bool:
    return isinstance(token, str) and token not in _SYMBOLS


def _is_word(token: Token) -> bool:
    return isinstance(token, str) and len(token) > 2 and token[:3].isalpha()


def _in_signs(text: str, language: Language) -> str:
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0> ", re.sub("[¼-¾⅐-⅞]", r" \g<0> ", text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("**", "^")
    text = " ".join(text.split()).strip("$`").removesuffix(".")
    for phrase, replacement in language.FORMULA_PHRASES:
        text = re.sub(phrase, replacement, text, flags=re.I)
    return text


def _tokens(text: str, language: Language) -> Iterator[Token]:
    """Raises ValueError at whatever has no place in a formula."""
    pieces = _TOKEN.findall(text)
    for before, piece, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        word = piece.lower()
        singular = word.removesuffix("s")
        has_sign = len(pieces) == 1 or any(own and not own.isalpha() for own in (before, after))
        may_count = (len(word) > 2 or word.isdigit()) and word not in language.ORDINALS
        values = find_values(re.sub(r"^\.", "0.", word), language) if may_count else ()
        if sign := language.OPERATOR_WORDS.get(word):
            yield from ("^", float(unicodedata.digit(sign))) if sign.isdigit() else (f"~{sign}",)
        elif piece in _SYMBOLS or piece == "π":
            yield math.pi if piece == "π" else piece
        elif re.fullmatch(r"\d+/\d+", piece):
            yield operator.truediv(*map(float, piece.split("/")))
        elif len(values) == 1 and values[0].end >= len(word) and not values[0].units:
            yield float(values[0].amount)
        elif not word[0].isalpha() or word in language.NEGATORS | language.OR_WORDS:
            raise ValueError(piece)
        elif word in language.QUANTITY_LETTERS or singular in language.QUANTITY_LETTERS:
            yield word if word in language.QUANTITY_LETTERS else singular
        elif len(letters := re.findall(r"Δ?[^\W\d_](?:_?\d+)?", piece)) == 1:
            yield piece.replace("_", "")
        elif len(set(letters)) == len(letters) < 4 and (has_sign or not set(word) & set("aeiou")):
            yield from letters
        elif _is_word(word) and word not in language.FUNCTION_WORDS:
            yield word
        else:
            raise ValueError(piece)


def _read(text: str, language: Language) -> _Formula:
    if _UNCLEAR.search(text) or re.search(language.NO_FORMULA, text, re.I):
        raise ValueError(text)
    spoken = {language.OPERATOR_WORDS.get(word) for word in text.lower().split()}
    given = list(_tokens(text, language))
    if spoken & {"+", "-"} and spoken & {"²", "³"} and "^" not in given[:-2] and ")" not in given:
        raise ValueError(text)  # "a plus b squared"
    tokens: list[Token] = []
    for token, after in zip(given, [*given[1:], "="], strict=True):
        last = tokens[-1] if tokens else "="
        follows_term = last == ")" or last not in _SYMBOLS
        precedes_term = after in ("(", "√") or after not in _SYMBOLS
        if token in ("x", "X") and follows_term and precedes_term and " x " in text.lower():
            token = "*"
        elif _is_word(last) and _is_word(token):
            token = f"{tokens.pop()} {token}"
        elif follows_term and (token in ("(", "√") or token not in _SYMBOLS):
            is_number = isinstance(token, float) and token != math.pi
            if is_number or _is_word(last) or (_is_word(token) and _is_name(last)):
                raise ValueError(text)  # "three times a day"
            tokens.append("")
        tokens.append(token)
    if tokens[-2:-1] == ["="] and len(tokens) > 3:
        tokens = [tokens[-1], "=", *tokens[:-2]]
    has_subject = tokens[1:2] == ["="] and _is_name(tokens[0])
    formula = _Formula(str(tokens[0]), tokens[2:]) if has_subject else _Formula(None, tokens)
    if len(formula.tokens) < 2 or formula.subject in formula.names or not formula.names:
        raise ValueError(text)
    return formula


def _value(tokens: list[Token], point: Mapping[str, float], levels: Mapping[str, int]) -> float:
    """By precedence climbing. Bad syntax raises LookupError."""
    rest = tokens[::-1]

    def climb(lowest: int) -> float:
        token = rest.pop()
        if token == "(":
            value = climb(0)
            if rest.pop() != ")":
                raise LookupError(token)
        elif token in ("-", "~-"):
            value = -climb(max(lowest, levels["*"]))
        elif token == "√":
            value = math.sqrt(climb(levels["^" if rest[-1] == "(" else "√"] + (rest[-1] == "(")))
        else:
            value = point[token] if isinstance(token, str) else token
        while rest and (level := levels.get(str(rest[-1]), -1)) >= lowest:
            sign = str(rest.pop())[-1:] or "*"
            value = _OPERATIONS[sign](value, climb(level + (sign != "^")))
        return value

    value = climb(0)
    if rest:
        raise LookupError(rest)
    return value


def _close(a: float, b: float) -> bool | None:
    if not math.isfinite(a + b) or not (a or b):  # Too large or too small to tell.
        return None
    return math.isclose(a, b, rel_tol=_ROUNDED) and (math.isclose(a, b, rel_tol=1e-9) or None)


def _verdicts(answer: _Formula, key: _Formula, names: Mapping[str, str]) -> set[bool | None]:
    """Of each pair of readings. `names` gives the key's name for each of the answer's."""
    draw, verdicts = Random(0), set[bool | None]()
    tokens = [names.get(own, own) if isinstance(own, str) else own for own in answer.tokens]
    for _ in range(_POINTS):
        point = {name: draw.uniform(1.2, 9) for name in sorted(key.names)}
        with suppress(ArithmeticError, ValueError):  # Outside the domain.
            found = set[bool | None]()
            for expected in {_value(key.tokens, point, levels) for levels in _READINGS}:
                full = {**point, key.subject or "": expected}
                wanted = full[names.get(answer.subject or "", key.subject or "")]
                found |= {_close(_value(tokens, full, levels), wanted) for levels in _READINGS}
            verdicts |= {True} if tokens == key.tokens and True in found else found
    # Formulas that differ may still come close at some points.
    return verdicts - {None} if False in verdicts else verdicts


def _namings(
    ours: set[str], theirs: set[str], asked: set[str], language: Language
) -> Iterator[dict[str, str]]:
    """Each way to pair the names. A letter is not "area" if the question has "acceleration"."""

    def stands_for(letter: str, word: str) -> bool:
        if len(letter) > 1 or word not in {*language.QUANTITY_LETTERS, *asked}:
            return False
        rivals = {own for own in asked & {*language.QUANTITY_LETTERS} if own[0] == letter.lower()}
        is_open = word in asked or rivals <= ours | theirs
        return is_open and letter.lower() in word[0] + language.QUANTITY_LETTERS.get(word, "")

    letters = "".join(name for name in ours if not _is_word(name))
    ignores_case = letters.islower() or letters.isupper()
    left, right = sorted(ours - theirs), sorted(theirs - ours)
    if len(ours) == len(theirs) <= _MOST_NAMES:
        for order in permutations(right):
            pairs = dict(zip(left, order, strict=True))
            if all(
                (ignores_case and a.lower() == b.lower()) or stands_for(a, b) or stands_for(b, a)
                for a, b in pairs.items()
            ):
                yield {name: pairs.get(name, name) for name in ours}


def _compared(answer: _Formula, key: _Formula, question: str, language: Language) -> bool | None:
    asked = {word for word in re.findall(r"\w+", question.lower()) if _is_word(word)}
    ours, theirs = answer.names, key.names
    if answer.subject and key.subject:
        ours, theirs = ours | {answer.subject}, theirs | {key.subject}
    elif subject := answer.subject:  # It must be what is asked for: not "d/t is wrong".
        named = asked & {*language.QUANTITY_LETTERS}
        fits = any(any(_namings({subject}, {own}, asked, language)) for own in named - theirs)
        is_known = not _is_word(subject) or subject in {*language.QUANTITY_LETTERS, *asked}
        if not (fits if named else is_known) or subject in language.FALSITY_WORDS:
            return None
    may_rearrange = not question or re.search(language.ASKS_FOR_RELATION, question, re.I | re.S)
    verdicts = set[bool | None]()
    for names in _namings(ours, theirs, asked, language):
        if names.get(answer.subject or "", key.subject) != key.subject and not may_rearrange:
            return None
        verdicts |= _verdicts(answer, key, names)
    return verdicts.pop() if len(verdicts) == 1 else None


def same_formula(
    answer: str, key: str, question: str = "", language: Language = EnglishLexicon.language
) -> bool | None:
    """None if either text is more or less than a formula, or if its readings disagree."""
    if max(len(answer), len(key)) > _LONGEST:
        return None
    texts, written = [_in_signs(own, language) for own in (answer, key)], f"{answer}\n{key}"
    verdict = None
    with suppress(ArithmeticError, LookupError, ValueError):
        if all(_NUMBER.fullmatch(text.strip()) for text in texts):
            a, b = (float(next(_tokens(text, language))) for text in texts)
            verdict = _close(a, b) if sum("/" in text for text in texts) == 1 else None
        else:
            ours, theirs = (_read(text, language) for text in texts)
            words = {name for name in ours.names | theirs.names if _is_word(name)}
            signs = {*ours.tokens, *theirs.tokens} & _SYMBOLS - {"", "-", "(", ")"}
            is_sure = re.search(rf"[=×÷*^²³√π]|{language.CALCULATING}", written, re.I)
            # "input/output", "A-C" and "5 m" are no formulas, nor are the letters of "and/or".
            is_prose = re.search(r"^[^\W\d]{2,3} ?[/+] ?[^\W\d]{2,3}$", written, re.M)
            has_operator = (signs or " - " in texts[0] + texts[1]) and not is_prose
            if is_sure or (has_operator and words <= {*language.QUANTITY_LETTERS}):
                verdict = _compared(ours, theirs, question[:1000].strip(), language)
    return None if verdict and re.search(language.ASKS_FOR_FORM, question, re.I) else verdict


def differs_in_case(answer: str, key: str, language: Language = EnglishLexicon.language) -> bool:
    """Whether the answer has the key's symbol only in a case that makes it another symbol."""
    keys, words = (
        re.findall(r"[^\W\d]\w*", unicodedata.normalize("NFKC", own)) for own in (key, answer)
    )
    if len(keys) != 1 or (symbol := keys[0]) in words or len(symbol) > 8:
        return False
    is_word = symbol.lower() in language.FUNCTION_WORDS | language.NO_WORDS and symbol.istitle()
    return not is_word and any(
        kind.fullmatch(symbol) and kind.fullmatch(word) and meaning(word) != meaning(symbol)
        for word in words
        if word.lower() == symbol.lower()
        for kind, meaning in _CASED
    )
