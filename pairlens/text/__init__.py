"""Words: finding them, their normal forms, their tags and their chunks. Internal."""
