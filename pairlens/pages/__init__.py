"""Results as self-contained HTML. All of a user's text is escaped here. Internal."""
