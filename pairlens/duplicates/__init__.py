"""Finding the pairs in lists of texts. Internal."""
