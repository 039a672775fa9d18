"""Checks that an sdist and a wheel hold every file of the source. `make archives` runs it."""

import sys
import tarfile
import zipfile
from pathlib import Path

PACKAGES = {
    "core": "heurion",
    "problems": "heurion/problems",
    "plugins": "heurion/plugins",
    "llm_backends": "heurion/llm_backends",
}

with tarfile.open(sys.argv[1]) as sdist, zipfile.ZipFile(sys.argv[2]) as wheel:
    in_sdist = {name.partition("/")[2] for name in sdist.getnames()}
    in_wheel = set(wheel.namelist())
kernels = {name.partition(".")[0] + ".pyx" for name in in_wheel if name.endswith((".so", ".pyd"))}

lacking = [f"sdist: {name}" for name in {"setup.py", "README.md", "LICENSE"} - in_sdist]
for folder, package in PACKAGES.items():
    for path in Path(folder).rglob("*"):
        if path.is_file() and path.suffix not in (".pyc", ".so"):
            if path.as_posix() not in in_sdist:
                lacking.append(f"sdist: {path}")
            if (package / path.relative_to(folder)).as_posix() not in in_wheel | kernels:
                lacking.append(f"wheel: {path}")
assert not lacking, lacking
