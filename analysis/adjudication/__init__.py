"""From several people's answers to gold: the queue, and the view that decides a document."""
