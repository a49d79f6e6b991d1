"""Who gets what: the pool's settings, named assignments and pilot rounds."""
