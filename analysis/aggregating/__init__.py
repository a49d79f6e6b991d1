"""Aggregating a project's answers into gold: the preview, the job and the downloads."""
