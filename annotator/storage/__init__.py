"""What a site on PostgreSQL keeps there, and not in its data folder: files and its key."""
