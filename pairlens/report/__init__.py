"""Showing results in terminals and notebooks. Internal."""
