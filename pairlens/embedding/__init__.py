"""The encoder: one pass over each text gives its word and sentence vectors. Internal."""
