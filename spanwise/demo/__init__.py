"""Three small projects to look around in, with simulated annotators."""
