"""The stages, as functions from a shard to a table, and their order. Internal."""
