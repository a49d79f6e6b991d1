"""Accounts, signing in, and who belongs to a project."""
