"""Documents, schemes and annotations as plain data, shared by the site and the file commands."""
