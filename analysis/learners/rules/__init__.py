"""Rules that people write, and the learners whose models read as rules."""
