"""Learnt parts, and the folders that hold them. Internal."""
