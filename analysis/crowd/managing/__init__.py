"""Crowd links, their workers, and what to pay them. All of it is for managers."""
