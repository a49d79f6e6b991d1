"""A project's rules: writing them, and trying them on its documents."""
