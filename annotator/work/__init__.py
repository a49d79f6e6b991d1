"""One author at work on one document: the queue, the editor, edits and finishing."""
