"""Checking an answer claim by claim: its claims, their evidence, and the verdict. Internal."""
