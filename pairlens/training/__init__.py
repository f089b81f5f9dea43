"""Fits the parts of a model, and writes them to its folder. Internal."""

from pairlens.models.trees import require_lightgbm

require_lightgbm()  # Before the modules here import it, so that a failure names its remedy.
