"""Users' files in and out, and the workspace. Internal: nothing here is a stable interface."""
