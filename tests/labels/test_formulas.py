"""Formulas in words and in signs, and symbols whose letter case matters."""

import pytest

from pairlens.grading.formulas import differs_in_case, same_formula
from pairlens.text.language import GENERIC

# A key, a right answer and its wrong twin.
TWINS = [
    ("distance over time", "d / t", "t / d"),
    ("distance over time", "speed = distance ÷ time", "speed = distance × time"),
    ("Divide the distance by the time", "distance over time", "time divided by distance"),
    ("Divide the distance by the time.", "s=d/t", "distance minus time"),
    ("s=d/t", "Speed is distance divided by time.", "Speed is time divided by distance."),
    ("d/t", "You divide the distance by the time", "You divide the time by the distance"),
    ("mass times acceleration", "acceleration times mass", "acceleration over mass"),
    ("mass times acceleration", "F = ma", "F = m/a"),
    ("F = ma", "m × a", "m + a"),
    ("F = ma", "m x a", "2 x m x a"),
    ("F = ma", "multiply mass by acceleration", "add mass and acceleration"),
    ("half base times height", "bh/2", "bh"),
    ("bh/2", "1/2 bh", "1/3 bh"),
    ("½mv²", "half the mass times the velocity squared", "half the mass times the velocity"),
    ("pi r squared", "πr^2", "2πr"),
    ("πr²", "pi times the radius squared", "two times pi times the radius"),
    ("2(l + w)", "2l + 2w", "2l + w"),
    ("2(l + w)", "twice the sum of length and width", "twice the product of length and width"),
    ("V = IR", "I = V/R", "I = R/V"),
    ("4/3 πr³", "4πr^3/3", "4πr^2/3"),
    ("V = IR", "voltage equals current times resistance", "voltage equals current over resistance"),
    ("y - x", "subtract x from y", "subtract y from x"),
    ("a - b", "the difference of a and b", "the difference of b and a"),
    ("m/V", "the ratio of mass to volume", "the ratio of volume to mass"),
    ("√(a² + b²)", "the square root of (b^2 + a^2)", "a + b"),
    ("v = u + at", "v = at + u", "v = u - at"),
    ("0.75 * x", "3x/4", "4x/3"),
    ("0.75", "3/4", "4/3"),
    ("profit divided by revenue", "profit / revenue", "revenue / profit"),
]


@pytest.mark.parametrize(("key", "right", "wrong"), TWINS)
def test_a_formula_is_told_from_its_wrong_twin(key: str, right: str, wrong: str) -> None:
    assert (same_formula(right, key), same_formula(key, right)) == (True, True)
    assert (same_formula(wrong, key), same_formula(key, wrong)) == (False, False)


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        *((own, "d/t") for own in ("not d/t", "d/t or t/d", "d/t?", "maybe distance over time")),
        *((own, "d/t") for own in ("distance over mass", "d/t + v", "dog over time", "", "(d/t")),
        *((own, own) for own in ("the war was over in 1945", "input/output", "three times a day")),
        *((own, own) for own in ("O(n log n)", "O(n^2)", "I/O", "and/or", "A-C", "5 m", "x-ray")),
        ("distance over time is wrong", "d/t"),
        ("distance over time is unlikely", "d/t"),
        ("m * G", "mg"),
        ("mind over matter", "matter over mind"),
        ("a plus b over c", "(a + b)/c"),
        ("a plus b squared", "(a + b)^2"),
        ("a/bc", "a/(bc)"),
        ("square root of a plus b", "√(a + b)"),
        ("sin(a + b)", "sin(a) + sin(b)"),
        ("3.14 r^2", "πr²"),
        ("0.33", "1/3"),
        ("1000 mm/s", "1 m/s"),
        ("x^9^9^9^9", "x^2"),
        ("x/0", "x/2"),
        ("(" * 500 + "d/t" + ")" * 500, "d/t"),
    ],
)
def test_prose_and_doubt_are_left_undecided(answer: str, key: str) -> None:
    assert same_formula(answer, key) is None


@pytest.mark.parametrize(
    ("answer", "key", "question", "verdict"),
    [
        ("I = V/R", "V = IR", "State Ohm's law.", True),
        ("I = V/R", "V = IR", "Use Ohm's law to give a formula for the voltage.", None),
        ("2(l + w)", "2l + 2w", "Expand 2(l + w).", None),
        ("speed = d/t", "distance over time", "How do you find speed?", True),
        ("force = d/t", "distance over time", "How do you find speed?", None),
        ("mass times area", "F = ma", "Which force gives a mass an acceleration?", None),
    ],
)
def test_the_question_counts(answer: str, key: str, question: str, verdict: bool | None) -> None:
    assert same_formula(answer, key, question) is verdict


def test_signs_need_no_language() -> None:
    assert same_formula("v = Strecke ÷ Zeit", "Strecke / Zeit", language=GENERIC) is True
    assert same_formula("v = Zeit ÷ Strecke", "Strecke / Zeit", language=GENERIC) is False


@pytest.mark.parametrize(
    ("key", "harmless", "other"),
    [
        ("Co", "co", "CO"),
        ("CO2", "co2", "It is Co2."),
        ("MW", "mw", "mW"),
        ("5 MW", "5MW", "5mW"),
        ("kB", "KB", "kb"),
        ("Tt", "tT", "TT"),
    ],
)
def test_case_may_make_another_symbol(key: str, harmless: str, other: str) -> None:
    assert differs_in_case(other, key)
    assert not differs_in_case(harmless, key)


@pytest.mark.parametrize("key", ["DNA", "Paris", "NaCl", "No", "pH", "II", ""])
def test_the_case_of_other_keys_does_not_matter(key: str) -> None:
    assert not any(differs_in_case(own, key) for own in (key.lower(), key.upper(), key.title()))
