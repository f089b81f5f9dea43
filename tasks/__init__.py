"""The Prefect tasks: one for each stage, and those around them. Internal."""
