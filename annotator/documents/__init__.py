"""Stored documents: reading them, adding them in bulk, and listing them."""
