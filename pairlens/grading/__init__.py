"""Grading: from an answer's features, and the answers graded before it, to a user's own label."""
