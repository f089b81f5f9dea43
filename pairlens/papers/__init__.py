"""Two published systems in full, as recipes of the pipeline. Internal."""
