"""Crowd studies: links, their workers, and the gold checks that workers are tried on."""
