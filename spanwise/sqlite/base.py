"""A writer that finds SQLite locked sleeps for ever longer, and may be overtaken again and again.

So a process's threads queue for a lock of their own first, which wakes the next one at once.
And a process that runs jobs leaves a gap after each transaction, for other processes to wake in.
"""

import time
from threading import Lock
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_turns: dict[str, Lock] = {}
# A waiting writer sleeps about as long as it has waited, and no longer than this at first.
_LONGEST_GAP = 0.05


class DatabaseWrapper(base.DatabaseWrapper):
    gives_way = False
    _gap_ends = 0.0
    _turn: "Lock | None" = None
    _began = 0.0

    def prepared_cursor(self) -> Any:
        """SQLite keeps the plans of its latest statements by itself."""
        return self.cursor()

    def _start_transaction_under_autocommit(self) -> None:
        turn = _turns.setdefault(str(self.settings_dict["NAME"]), Lock())
        if not turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._turn = turn
        try:
            if self.gives_way:
                time.sleep(max(self._gap_ends - time.monotonic(), 0))
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        finally:
            self._began = time.monotonic()
            self._pass_turn()

    def _set_autocommit(self, autocommit: bool) -> Any:
        # Django calls this after each commit or rollback.
        try:
            return super()._set_autocommit(autocommit)  # type: ignore[misc]
        finally:
            self._pass_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._pass_turn(is_closed=True)

    def _pass_turn(self, *, is_closed: bool = False) -> None:
        if self._turn and (is_closed or not self.connection.in_transaction):
            turn, self._turn = self._turn, None
            if self.gives_way:
                now = time.monotonic()
                DatabaseWrapper._gap_ends = now + min(now - self._began, _LONGEST_GAP)
            turn.release()
