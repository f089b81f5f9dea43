"""Claims about tables and lists of records.

`table` builds the tables, `mentions` finds what a claim names in one, and `answers.from_tables`
gathers what `cells`, `ranks` and `totals` work out from that.
"""
