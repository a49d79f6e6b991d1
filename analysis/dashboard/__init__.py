"""Progress, agreement and model scores for a project."""
