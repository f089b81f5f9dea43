"""The fitter reaches the optimum of scikit-learn's objectives."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge

from pairlens import linear

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(200, 4)) * [1, 5, 0.2, 1] + [0, 3, 1, -2]
TRUE = np.array([1, -0.3, 2, 0.5])
TARGETS = ROWS @ TRUE + RANDOM.normal(size=200)
YES = RANDOM.random(200) < expit(ROWS @ TRUE)
COUNTED = RANDOM.uniform(0.2, 3, 200)


def close(expected):
    return pytest.approx(expected, abs=1e-4)


def exact_logistic(penalty, **options):
    return LogisticRegression(C=0.5 / penalty, solver="newton-cholesky", tol=1e-10, **options)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("counted", [None, COUNTED])
def test_ridge_and_logistic_are_those_of_scikit_learn(intercept, counted):
    for targets in (TARGETS, np.column_stack([TARGETS, YES])):
        ours = linear.ridge(ROWS, targets, 7, row_weights=counted, intercept=intercept)
        theirs = Ridge(7, fit_intercept=intercept).fit(ROWS, targets, counted)
        assert ours.predict(ROWS) == close(theirs.predict(ROWS))
    ours = linear.logistic(ROWS, YES, 2, row_weights=counted, intercept=intercept)
    theirs = exact_logistic(2, fit_intercept=intercept).fit(ROWS, YES, counted)
    assert ours.predict(ROWS) == close(theirs.decision_function(ROWS))


def test_a_penalty_for_each_standardised_feature():
    penalty = np.array([1, 10, 100, 3])
    scaled = ROWS / np.maximum(ROWS.std(axis=0), 0.5) / np.sqrt(penalty)
    ours = linear.ridge(ROWS, TARGETS, penalty, least_spread=0.5)
    assert ours.predict(ROWS) == close(Ridge(1).fit(scaled, TARGETS).predict(scaled))
    ours = linear.logistic(ROWS, YES, penalty, least_spread=0.5)
    assert ours.predict(ROWS) == close(exact_logistic(1).fit(scaled, YES).decision_function(scaled))


def test_weights_are_shrunk_towards_the_prior():
    prior = np.array([3.0, 0, -1, 0])
    ours = linear.ridge(ROWS, TARGETS, 50, prior=prior)
    assert ours.weights == close(prior + Ridge(50).fit(ROWS, TARGETS - ROWS @ prior).coef_)
    assert linear.logistic(ROWS, YES, 1e8, prior=prior, least_spread=0.1).weights == close(prior)
    shifted = linear.logistic(ROWS, YES, 5, offset=ROWS @ prior).weights + prior
    assert linear.logistic(ROWS, YES, 5, prior=prior).weights == close(shifted)


def test_a_weight_that_wants_the_other_sign_stays_at_zero():
    ours = linear.logistic(ROWS, YES, 1, signs=[1, 1, 0, 1])
    without = exact_logistic(1).fit(ROWS[:, [0, 2, 3]], YES)
    assert ours.weights == close(np.insert(without.coef_[0], 1, 0))


def test_a_chance_counts_as_a_yes_and_a_no():
    chance = expit(ROWS @ TRUE)
    theirs = exact_logistic(1).fit([*ROWS, *ROWS], np.repeat([1, 0], 200), [*chance, *(1 - chance)])
    assert linear.logistic(ROWS, chance, 1).weights == close(theirs.coef_[0])


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_multinomial_has_a_column_for_each_class(cuts):
    classes = np.digitize(TARGETS, cuts)
    chances = softmax(linear.multinomial(ROWS, classes, 2).predict(ROWS), axis=1)
    theirs = exact_logistic(2).fit(ROWS, classes)
    assert chances == pytest.approx(theirs.predict_proba(ROWS), abs=0.005)


def test_a_loss_of_the_callers_gets_the_same_penalty_and_signs():
    def loss(weights):
        return np.sum(np.logaddexp(0, ROWS @ weights) - YES * (ROWS @ weights))

    expected = linear.logistic(ROWS, YES, 3, signs=[1, 1, 0, 1], intercept=False).weights
    assert linear.minimise(loss, np.full(4, 3), [1, 1, 0, 1]) == pytest.approx(expected, abs=1e-3)


def test_kernel_ridge_predicts_each_row_as_if_it_were_left_out():
    rows, targets = ROWS[:20], TARGETS[:20, None]
    weights, left_out = linear.kernel_ridge(rows @ rows.T, targets, 0.7)
    assert weights == close(KernelRidge(0.7).fit(rows, targets).dual_coef_)
    assert left_out[:1] == close(KernelRidge(0.7).fit(rows[1:], targets[1:]).predict(rows[:1]))


def test_no_fold_has_seen_the_group_that_it_predicts():
    groups = np.arange(200) % 13

    def own_numbers(fitted, held):
        assert set(groups[fitted]).isdisjoint(groups[held])
        return np.flatnonzero(held)

    assert linear.out_of_fold(groups, own_numbers).tolist() == [*range(200)]
