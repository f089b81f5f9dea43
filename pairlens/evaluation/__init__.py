"""Public data sets and the measures taken on them. Internal."""
