"""What code can work out about a claim: values, sums, bounds, tables and literals.

Each module takes a `Claim` and its `Sources`, and gives `Derivation`s.
"""
