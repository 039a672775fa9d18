"""Reading users' files and writing ours."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

import attrs

from heurion.errors import InputError

StrPath = str | os.PathLike[str]

MAX_BYTES = 200 * 2**20
MAX_DECODED_BYTES = 80 * 2**20
"""Of text beyond ASCII, which takes several times its size to decode."""


def _open_zip(path: StrPath, _mode: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        files = [name for name in files if not name.startswith("__MACOSX/")]
        if len(files) != 1:
            raise InputError(f"this archive holds {len(files)} files; unpack the one to read", path)
        return archive.open(files[0])


OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}
UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, RuntimeError)
"""The last is how `zipfile` reports a password or a method that it lacks."""


@attrs.frozen
class Source:
    """A file's name and decompressed content. It travels to workers that cannot see the file."""

    name: str
    data: bytes = attrs.field(repr=False)

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Reads a file, and decompresses it if its name says so. Raises `InputError`."""
        content = io.BytesIO()
        try:
            with OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
                while content.tell() <= MAX_BYTES and (chunk := file.read(2**20)):
                    content.write(chunk)
        except UNREADABLE as error:
            raise InputError(getattr(error, "strerror", None) or str(error), path) from None
        if content.tell() > MAX_BYTES:
            raise InputError(f"the content exceeds the limit of {MAX_BYTES >> 20} MiB", path)
        return cls(str(path), content.getvalue())

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, behind any ending for compression."""
        path = Path(self.name.lower())
        return Path(path.stem).suffix if path.suffix in OPENERS else path.suffix

    @cached_property
    def sha256(self) -> str:
        """The digest of the content."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def utf8(self) -> bytes:
        """The content in UTF-8, with no byte order mark, and lines that end in a line feed."""
        data = self.data if self.data.isascii() else self._decode().encode()
        if b"\0" in data:
            raise self.error("this is not a text file; save it as UTF-8")
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

    @property
    def text(self) -> str:
        """The content as text, decoded as for `utf8`."""
        return self.utf8.decode()

    def _decode(self) -> str:
        if len(self.data) > MAX_DECODED_BYTES:
            limit = f"{MAX_DECODED_BYTES >> 20} MiB"
            raise self.error(f"the file exceeds the limit of {limit} for text beyond ASCII")
        # A legacy code page cannot be told from another, and a wrong guess changes names.
        try:
            return self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError as error:
            cause = "this is not text in UTF-8; save it as that (in Excel: 'CSV UTF-8', or xlsx)"
            raise self.error(cause, self.data.count(b"\n", 0, error.start) + 1) from None

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Returns an error that names this file, and the line if one is given."""
        return InputError(cause, self.name, line)


def expand_home(name: StrPath) -> Path:
    """Expands a leading ~ only where it stands alone, since Excel's ~$plan.xlsx is a file."""
    path = Path(name)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replaces a file in one step, so that a crash leaves either the old content or the new.

    The file keeps its permissions. A pipe, a device or /dev/stdout is written to, not replaced.
    """
    # A file's name that is not UTF-8 reaches Python as text that cannot be encoded.
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if (stream := _stream(Path(path))) is not None:
        with open(stream, "wb", closefd=isinstance(stream, Path)) as file:
            file.write(data)
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with _draft_of(target, data) as draft:
        draft.replace(target)


def rehearse_write(path: Path) -> None:
    """Takes the steps of `write_atomically` and undoes them, to raise its `OSError` early."""
    if _stream(path) is not None:
        return
    target = Path(os.path.realpath(path))
    with ExitStack() as undo:
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
        is_new = not os.path.lexists(target)
        target.open("ab").close()
        if is_new:
            undo.callback(target.unlink)
        undo.enter_context(_draft_of(target, b"\n"))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _draft_of(target: Path, data: bytes) -> Iterator[Path]:
    """Writes a temporary file beside the target, with the target's owner and permissions."""
    draft = target.with_name(f".heurion-{secrets.token_hex(4)}.tmp")
    old = target.stat() if target.exists() else None
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        draft.write_bytes(data)
        if old:
            with suppress(OSError, AttributeError):  # not every user may, and Windows cannot
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            with suppress(OSError):  # a file system may have no permissions
                shutil.copymode(target, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _stream(path: Path) -> int | Path | None:
    """Returns the open descriptor that the path names, the path of a pipe or a device, or None.

    Opening /dev/stdout anew would empty the file that the shell has opened for appending.
    """
    if not path.exists():
        return None
    link = path.absolute()
    while not (link.name.isdecimal() and link.parent.resolve() == Path("/dev/fd").resolve()):
        if not link.is_symlink():
            return None if path.is_file() else path
        link = link.parent / link.readlink()
    return int(link.name)
