"""Fits the parts of a model, and writes them to its folder. Internal."""

from pairlens.trees import lightgbm_library

lightgbm_library()  # Before the modules here import it, so that a failure names its remedy.
