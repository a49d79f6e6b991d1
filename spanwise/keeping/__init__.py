"""Keeping a site's data: upgrades, backups, and the move to PostgreSQL."""
