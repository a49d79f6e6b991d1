"""The rounds page and call: each round beside the one before it."""
