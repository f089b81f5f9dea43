"""How alike are two texts? Word and phrase alignment, the flags, and the features of the score."""
