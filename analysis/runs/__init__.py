"""Running rules and models over a project, to make suggestions."""
