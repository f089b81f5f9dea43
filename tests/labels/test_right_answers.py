"""Guards that read how a question's right answers use their words."""

import pytest

from pairlens.grading.guards import Guard, Stance
from pairlens.grading.right_answers import right_answers
from pairlens.text.english import ENGLISH

RIGHT = right_answers(
    ENGLISH,
    "the tree block the light from the sun",
    "because the tree block the light",
    "the tree be block the light so it be dark",
    "the light can not pass through the tree",
    "a tree block the light and make a shadow",
    "the big tree block the light of the sun",
)


@pytest.mark.parametrize(
    ("answer", "guard"),
    [
        ("i think the tree be not block any light today", Guard.NEGATED),
        ("so the light block the tree in the morning", Guard.SWAPPED),
        ("so the tree block the light in the morning", Guard.NONE),
        ("the ray do not pass through wood", Guard.NONE),
        ("the tree block the light and i be not lie", Guard.NONE),
        ("no the tree block the light", Guard.NONE),
        ("the light and the tree make a shadow", Guard.NONE),
    ],
)
def test_an_answer_in_its_own_words_is_read_against_the_right_ones(answer, guard):
    assert RIGHT.guard(answer.split(), Guard.NONE, Stance.MAY_CONTRADICT) == guard


def test_a_negation_that_a_right_answer_has_overrules_the_reference():
    assert RIGHT.guard("light do not pass it".split(), Guard.NEGATED, Stance.NEUTRAL) == Guard.NONE
    assert RIGHT.guard("it be never wet".split(), Guard.NEGATED, Stance.NEUTRAL) == Guard.NEGATED


def test_a_right_answer_turned_round_is_caught_though_entailment_misses_it():
    negated = "because the tree do not block the light".split()
    swapped = "because the light block the tree".split()
    assert RIGHT.guard(negated, Guard.NONE, Stance.NEUTRAL) == Guard.NEGATED
    assert RIGHT.guard(negated, Guard.NONE, Stance.ENTAILS) == Guard.NONE
    assert RIGHT.guard(swapped, Guard.NONE, Stance.ENTAILS) == Guard.SWAPPED
