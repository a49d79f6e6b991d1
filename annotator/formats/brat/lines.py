"""What brat's reader and writer both know about the lines of an .ann file."""

import re

# `Document.extras["brat"]` has, for each author, the lines that the corpus model cannot hold.
EXTRA = "brat"
# The attribute that holds an annotator's note.
NOTE = "note"
LINE_BREAK = re.compile(r"[\n-\r\x1c-\x1e\x85\u2028\u2029]")


def references(line: str) -> list[str]:
    """The ids that a line other than a span's points at."""
    fields = line.split()[1:]
    if line.startswith("*"):
        return fields[1:]
    if line.startswith(("E", "R")):
        return [field.rpartition(":")[2] for field in fields if ":" in field]
    return fields[1:2]
