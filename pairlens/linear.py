"""The one fitter of linear models: ridge and logistic regression, and folds to test them on.

Each fit minimises its loss, summed over the rows, plus `penalty * (weight - prior) ** 2` for each
weight. The intercept is free. scikit-learn's `alpha` is `penalty`, and its `C` is `0.5 / penalty`.

- `penalty` is one number, or one for each feature.
- `prior` has the weights that hold until the rows say otherwise. By default they are 0.
- `signs` has 1 for a weight that may not be negative, -1 for the reverse, and 0 for a free one.
- `row_weights` says how much each row counts.
- With `least_spread`, the penalty is on standardised features, whose standard deviation is taken
  to be at least this. The weights that are returned are still for the features as given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pairlens.ragged import Array

FOLDS, _FOLD_SEED = 5, 2017


class Linear(NamedTuple):
    """`weights` has a row for each feature. With several targets, each has a column."""

    weights: Array
    intercept: Array

    def predict(self, rows: Array) -> Array:
        """For a logistic regression, these are log odds."""
        return np.asarray(rows @ self.weights + self.intercept)

    def named(self, names: Iterable[str]) -> dict[str, float]:
        """As models store it: by feature, and the intercept under the name `1`."""
        return dict(zip(names, self.weights.tolist(), strict=True)) | {"1": float(self.intercept)}


class Scaling(NamedTuple):
    """Features are fitted as `(value - mean) / spread`."""

    mean: Array
    spread: Array

    def apply(self, rows: Array) -> Array:
        is_plain = not self.mean.any() and (self.spread == 1).all()  # A copy may be large.
        return rows if is_plain else np.asarray((rows - self.mean) / self.spread)

    def undo(self, weights: Array, intercept: Array | float) -> Linear:
        """The same model, for the features as given."""
        slopes = (weights.T / self.spread).T
        return Linear(slopes, np.asarray(intercept - self.mean @ slopes))


def _scaling(
    rows: Array, row_weights: Array | None, intercept: bool, least_spread: float | None
) -> Scaling:
    ones = np.ones(rows.shape[1])
    return Scaling(
        np.average(rows, axis=0, weights=row_weights) if intercept else 0 * ones,
        ones if least_spread is None else np.maximum(rows.std(axis=0), least_spread),
    )


def ridge_path(
    rows: Array,
    targets: Array,
    penalties: Iterable[float | Array],
    *,
    prior: Array | None = None,
    row_weights: Array | None = None,
    intercept: bool = True,
    least_spread: float | None = None,
) -> list[Linear]:
    """Least squares for each of several penalties, at little more than the cost of one."""
    targets = targets if prior is None else targets - rows @ prior
    scaling = _scaling(rows, row_weights, intercept, least_spread)
    level = np.average(targets, axis=0, weights=row_weights) if intercept else 0
    scaled = scaling.apply(rows)
    counted = scaled.T if row_weights is None else scaled.T * row_weights
    gram, moment = (counted @ scaled).astype(np.float64), counted @ (targets - level)
    solved = (np.linalg.solve(gram + own * np.eye(len(gram)), moment) for own in penalties)
    fits = [scaling.undo(weights, level) for weights in solved]
    return fits if prior is None else [fit._replace(weights=fit.weights + prior) for fit in fits]


def ridge(rows: Array, targets: Array, penalty: float | Array, **options: Any) -> Linear:
    """Least squares. The options are those of `ridge_path`."""
    return ridge_path(rows, targets, [penalty], **options)[0]


def kernel_ridge(kernel: Array, targets: Array, penalty: float) -> tuple[Array, Array]:
    """Each row's weights, and its prediction from a fit without it. `targets` has a column each."""
    inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel)))
    weights = inverse @ targets
    return weights, targets - weights / inverse.diagonal()[:, None]


def _bounds(signs: Iterable[int]) -> list[tuple[int | None, int | None]]:
    return [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]


def logistic(
    rows: Array,
    gold: Array,
    penalty: float | Array,
    *,
    prior: Array | None = None,
    signs: Sequence[int] | None = None,
    row_weights: Array | None = None,
    offset: Array | float = 0,
    intercept: bool = True,
    least_spread: float | None = None,
) -> Linear:
    """`gold` is the chance of a yes, from 0 to 1. `offset` is added to each row's log odds."""
    from scipy.optimize import minimize
    from scipy.special import expit

    count, counted = rows.shape[1], np.ones(len(gold)) if row_weights is None else row_weights
    scaling = _scaling(rows, row_weights, intercept, least_spread)
    scaled = scaling.apply(rows)
    centre = np.zeros(count) if prior is None else prior * scaling.spread

    def objective(fitted: Array) -> tuple[float, Array]:
        odds, away = scaled @ fitted[:-1] + fitted[-1] + offset, fitted[:-1] - centre
        errors = counted * (expit(odds) - gold)
        loss = counted @ (np.logaddexp(0, odds) - gold * odds) + np.sum(penalty * away**2)
        return float(loss), np.append(errors @ scaled + 2 * penalty * away, errors.sum())

    bounds = [*_bounds(signs or [0] * count), (None, None) if intercept else (0, 0)]
    start, options = np.append(centre, 0), {"ftol": 1e-13}
    fitted = minimize(objective, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    return scaling.undo(fitted.x[:-1], fitted.x[-1])


def multinomial(
    rows: Any,
    classes: Array,
    penalty: float,
    *,
    intercept: bool = True,
    steps: int = 500,
    tolerance: float = 1e-4,
) -> Linear:
    """Logistic regression with a column for each class that occurs. `rows` may be sparse.

    Of just two classes, the first has weights of 0.
    """
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(
        C=0.5 / penalty, fit_intercept=intercept, max_iter=steps, tol=tolerance
    )
    fit.fit(rows, classes)
    lacking = len(fit.classes_) - len(fit.coef_)
    return Linear(np.pad(fit.coef_.T, ((0, 0), (lacking, 0))), np.pad(fit.intercept_, (lacking, 0)))


def minimise(loss: Callable[[Array], float], penalty: Array, signs: Sequence[int] = ()) -> Array:
    """The weights under a loss of the caller's, such as that of a label which rows share.

    `penalty` has a value for each weight. The search starts a little to the side of each sign.
    """
    from scipy.optimize import minimize

    def objective(weights: Array) -> float:
        return loss(weights) + float(penalty @ weights**2)

    signs = signs or [0] * len(penalty)
    start = np.array(signs) / 10
    return np.asarray(minimize(objective, start, method="L-BFGS-B", bounds=_bounds(signs)).x)


def out_of_fold(groups: Array, fit_and_predict: Callable[[Array, Array], Array]) -> Array:
    """Each row's prediction from a fit that saw no row of its group.

    `fit_and_predict` gets two masks: of the rows to fit on, and of those to predict.
    """
    _, number = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(_FOLD_SEED).permutation(number.max() + 1)[number] % FOLDS
    parts = [fit_and_predict(fold != n, fold == n) for n in range(fold.max() + 1)]
    return np.asarray(np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))])
