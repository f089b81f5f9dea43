"""Differences that a vector hides: negation, numbers, opposites, roles, names. Internal."""
