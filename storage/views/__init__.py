"""The SQL views: a template file for each, filled in from the manifests. Internal."""
