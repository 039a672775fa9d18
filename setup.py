"""Maps the four source folders into one package and builds their Cython extensions.

HEURION_CHECKED=1 builds the kernels with bounds checks, as the tests do.
"""

import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

FOLDERS = {
    "heurion": "core",
    "heurion.problems": "problems",
    "heurion.plugins": "plugins",
    "heurion.llm_backends": "llm_backends",
}
CHECKED = os.environ.get("HEURION_CHECKED") == "1"
BUILD = Path("build", "checked" if CHECKED else "fast")
INCLUDE = BUILD / "include"
SHARED = "heurion._cyutility"  # Cython's memoryview code, compiled once for all kernels
# Fused multiply-adds round differently, so with them a seed would give other solutions on Arm.
GCC_FLAGS = ["-O1" if CHECKED else "-O3", "-g0", "-fno-math-errno", "-ffp-contract=off"]


def sources(pattern: str) -> dict[str, Path]:
    """The files that match, by the import path of their module."""
    return {
        ".".join([package, *path.relative_to(folder).with_suffix("").parts]): path
        for package, folder in FOLDERS.items()
        for path in sorted(Path(folder).rglob(pattern))
    }


def lay_out_headers() -> None:
    """Copies the .pxd files into a tree by import path, where `cimport heurion...` finds them."""
    for module, path in (sources("*.pxd") | sources("__init__.py")).items():
        copy = INCLUDE.joinpath(*module.split(".")).with_suffix(path.suffix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)


lay_out_headers()
flags = [] if os.name == "nt" else GCC_FLAGS  # MSVC's defaults serve
modules = {module: [path.as_posix()] for module, path in sources("*.pyx").items()} | {SHARED: []}
setup(
    package_dir=FOLDERS,
    packages=[module.removesuffix(".__init__") for module in sources("__init__.py")],
    package_data={"": ["*.pxd", "*.pyi", "py.typed", "builtin_rules/*/*", "assets/*"]},
    include_package_data=False,
    options={"build": {"build_base": str(BUILD)}, "build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [Extension(module, files, extra_compile_args=flags) for module, files in modules.items()],
        shared_utility_qualified_name=SHARED,
        nthreads=os.cpu_count() if sys.platform == "linux" else 0,
        build_dir=str(BUILD / "cython"),
        include_path=[str(INCLUDE)],
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
)
