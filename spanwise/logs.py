"""Keep out of the log the secrets that addresses hold, and tracebacks that explain nothing."""

import logging
import re
from copy import copy

from annotator.outages import outage_behind

# What follows the start of a secret link, and any query: it may hold a link or a worker's id.
_SECRET = re.compile(r"(/(?:setup|invite|reset|w)/|/\?)[^\s'\"]+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and (outage := outage_behind(error := record.exc_info[1])):
            record, said = copy(record), str(error).partition("\n")[0]
            record.msg = f"{record.getMessage()}: {outage.cause} ({said})"
            record.args = record.exc_info = record.exc_text = None
        return _SECRET.sub(r"\1[hidden]", super().format(record))
