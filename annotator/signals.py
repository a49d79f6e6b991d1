"""What `analysis` listens for, since nothing here may call it."""

from django.dispatch import Signal

# Sent with `project`, in the transaction that finishes work or publishes an import. Someone waits.
work_arrived = Signal()
# Sent with a person's `stored` set, its document's `row` and the `author`, in the transaction in
# which they finish it for the first time.
set_finished = Signal()
# Sent by the worker every few seconds.
housekeeping = Signal()
