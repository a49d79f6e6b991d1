"""Where files are kept: in the data folder or, with the site's key, in PostgreSQL."""
