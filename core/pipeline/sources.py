"""Plugins that are not installed: a user's Python files, and classes from a notebook."""

import ast
import hashlib
import inspect
import linecache
import re
import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from heurion.io import Source


def import_source(source: Source) -> ModuleType:
    """Runs a plugin file once, as a module whose name is the same in every process.

    Workers that cannot see the file call this before they unpickle its classes. The file's
    folder goes to the end of `sys.path`, so that it can import its neighbours but hides no library.
    """
    stem = re.sub(r"\W", "_", Path(source.name).stem)
    name = f"{stem}_{source.sha256[:12]}"
    if name not in sys.modules:
        if (folder := str(Path(source.name).resolve().parent)) not in sys.path:
            sys.path.append(folder)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = source.name
        try:
            text = decode_source(source.data)
            linecache.cache[source.name] = (len(text), None, text.splitlines(True), source.name)
            exec(compile(source.data, source.name, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def digest_of_file(source: Source) -> str:
    """Returns a digest that changes with the file, or with a neighbour that it imports."""
    folder, sources = Path(source.name).parent, [source]
    seen = {Path(source.name).stem}
    for each in sources:  # it grows as neighbours are found
        for name in sorted(_imported_names(each) - seen):
            seen.add(name)
            paths = [folder / f"{name}.py", *sorted((folder / name).glob("**/*.py"))]
            sources += [Source.open(path) for path in paths if path.is_file()]
    if len(sources) == 1:
        return source.sha256
    return hashlib.sha256("".join(each.sha256 for each in sources).encode()).hexdigest()


def _imported_names(source: Source) -> set[str]:
    names = []
    for node in ast.walk(ast.parse(source.data)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return {name.partition(".")[0] for name in names} - {"heurion", *sys.stdlib_module_names}


def digest_of_class(cls: type) -> str:
    """Returns a digest that changes with the methods of the class and of its own base classes."""
    digest = hashlib.sha256()
    for owner in cls.__mro__:
        if owner.__module__.partition(".")[0] == "heurion":
            break
        for member in vars(owner).values():
            function = inspect.unwrap(member)  # which sees through `staticmethod` and Numba
            if inspect.isfunction(function):
                try:
                    digest.update(inspect.getsource(function).encode())
                except OSError:  # typed at a prompt that keeps no source
                    digest.update(function.__code__.co_code)
    return digest.hexdigest()
