"""Makes text from users' files and from models safe to print."""

import re
import sys

# The C0 and C1 controls but for tab and line feed, and the marks that reverse a line's direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Returns the text without control characters, which a terminal would obey.

    Tabs and line feeds stay. Use it on all that goes to a terminal or into a log of plain text.
    """
    return _CONTROL.sub("", str(text))


def say(message: object) -> None:
    """Prints a message for the user on stderr, after the program's name."""
    print(f"heurion: {printable(message)}", file=sys.stderr, flush=True)
