"""Files, tables, workbooks, numbers and stored formats: what all readers and writers share."""

from heurion.io.files import Source, StrPath, write_atomically
from heurion.io.stored import Format, append_line
from heurion.io.terminal import printable, say

__all__ = ["Format", "Source", "StrPath", "append_line", "printable", "say", "write_atomically"]
