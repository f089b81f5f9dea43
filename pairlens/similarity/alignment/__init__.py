"""Links between the words, and between the chunks, of two texts. Internal."""
