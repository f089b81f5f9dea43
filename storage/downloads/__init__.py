"""Getting the public data sets and lexical resources. Internal."""
