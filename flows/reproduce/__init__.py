"""Flows that train a published system, or the shipped models, and test them. Internal."""
