"""Keep the secrets that addresses hold out of the log."""

import logging
import re

# What follows the start of a secret link, and any query: it may hold a link or a worker's id.
_SECRET = re.compile(r"(/(?:setup|invite|reset|w)/|/\?)[^\s'\"]+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1[hidden]", super().format(record))
