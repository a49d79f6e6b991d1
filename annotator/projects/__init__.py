"""Creating projects, and their settings and schemes."""
