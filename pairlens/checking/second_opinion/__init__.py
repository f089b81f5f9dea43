"""A language model's opinion on an unsure row: the prompt, the request, and the new verdict."""
