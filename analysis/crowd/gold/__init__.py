"""The documents that crowd workers are tried on: practice, the test and checks."""
