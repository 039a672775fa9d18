"""From the paths, patterns and built-in names of `problem.instances` to named instances."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

import attrs

from heurion.errors import InputError
from heurion.io.files import OPENERS, Source, expand_home
from heurion.pipeline import Registry, Setting, Settings, convert
from heurion.solving.inputs import builtin_instance

RANGE = re.compile(r"\{(\d{1,4})\.\.(\d{1,4})\}")


@attrs.frozen
class InstanceFile:
    """An instance by its digest and not its content, since a suite may be larger than memory."""

    name: str
    """The file's name without its ending, behind as many folders as make it unique."""
    origin: Path | Source
    """A file, or a built-in instance."""
    sha256: str

    @property
    def parts(self) -> tuple[str, ...]:
        """The folders and the name in the file's absolute path."""
        return _parts(self.origin)

    def open(self) -> Source:
        """Reads the file. Raises `InputError` if it has changed since it was found."""
        source = _open(self.origin)
        if source.sha256 != self.sha256:
            raise source.error("the file changed after the experiment began")
        return source


def find_instances(
    settings: Settings, registry: Registry, key: str = "problem.instances"
) -> list[InstanceFile]:
    """Returns the files that a setting names, in order and each once. Every pattern must match."""
    if key not in settings:
        raise InputError(f'{key} is required, such as ["ta01", "shops/*.txt"]')
    setting = settings[key]
    found: dict[tuple[str, ...] | Path, Path | Source] = {}
    for pattern in convert(setting, tuple[str, ...], key):
        for text in _expand_ranges(pattern):
            for origin in _match(text, setting, settings, registry):
                identity = origin.resolve() if isinstance(origin, Path) else _parts(origin)
                found.setdefault(identity, origin)
    if not found:
        raise setting.error(f"{key} is empty")
    named = zip(_short_names(found.values()), found.values(), strict=True)
    return [InstanceFile(name, origin, _open(origin).sha256) for name, origin in named]


def data_folder(settings: Settings, user: Setting) -> Path:
    """Returns the folder that `{data}` stands for. An error points at the setting `user`."""
    if "run.data" not in settings:
        raise user.error("say which folder {data} stands for: --set run.data=FOLDER")
    folder: Path = convert(settings["run.data"], Path, "run.data")
    if not folder.is_dir():
        raise settings["run.data"].error(f"run.data: there is no folder {folder}")
    return folder.absolute()


def without_ending(name: str) -> str:
    """Returns `a` for `a.txt.gz`. Digits after a dot belong to the name, as in `500-0.2-0.5`."""
    if PurePath(name).suffix.lower() in OPENERS:
        name = name.rpartition(".")[0]
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{0,6}$", "", name)


def _expand_ranges(pattern: str) -> Iterator[str]:
    """`ta{08..10}` stands for ta08, ta09 and ta10, as in a shell."""
    if not (span := RANGE.search(pattern)):
        yield pattern
        return
    first, last = sorted(map(int, span.groups()))
    for number in range(first, last + 1):
        digits = str(number).zfill(min(map(len, span.groups())))
        yield from _expand_ranges(pattern[: span.start()] + digits + pattern[span.end() :])


def _match(
    text: str, setting: Setting, settings: Settings, registry: Registry
) -> list[Path] | list[Source]:
    root, pattern = setting.locate("."), text
    if text.startswith("{data}"):
        root, pattern = data_folder(settings, setting), text.removeprefix("{data}").lstrip("/\\")
    pattern = str(expand_home(pattern))
    if (root / pattern).is_file():
        return [root / pattern]
    matches = (root / name for name in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if files := sorted(filter(Path.is_file, matches), key=_natural_order):
        return files
    if source := builtin_instance(text, registry):
        return [source]
    if (root / pattern).is_dir():
        raise setting.error(f"{root / pattern} is a folder; for its files, write {text}/*")
    raise setting.error(f"no file matches {root / pattern}")


def _natural_order(path: Path) -> list[str]:
    pieces = re.split(r"(\d+)", str(path))
    return [piece.zfill(20) if piece.isdigit() else piece for piece in pieces]


def _open(origin: Path | Source) -> Source:
    return Source.open(origin) if isinstance(origin, Path) else origin


def _parts(origin: Path | Source) -> tuple[str, ...]:
    return origin.absolute().parts[1:] if isinstance(origin, Path) else (origin.name,)


def _short_names(origins: Iterable[Path | Source]) -> list[str]:
    """Returns for each instance the shortest name that no other instance could have."""
    spellings = [list(_spellings(*_parts(origin))) for origin in origins]
    uses = Counter(name for names in spellings for name in names)
    return [next((name for name in names if uses[name] == 1), names[0]) for names in spellings]


def _spellings(*parts: str) -> Iterator[str]:
    """Yields the names of a path from the shortest on: first without its ending, then with it."""
    *folders, file = parts
    for name in dict.fromkeys([without_ending(file), file]):
        for start in range(len(folders), -1, -1):
            yield "/".join([*folders[start:], name])
