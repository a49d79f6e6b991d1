"""Long work, done in the background."""

# Each queue has a thread of its own, so suggestions never wait behind an import.
JOB_QUEUES = ("files", "models", "background")
