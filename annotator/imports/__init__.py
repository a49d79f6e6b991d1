"""From an uploaded file to documents in a project."""
