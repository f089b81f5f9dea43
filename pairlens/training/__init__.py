"""Fits the parts of a model, and writes them to its folder. Internal."""
