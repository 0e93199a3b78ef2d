"""Describe the compiled extensions. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NATIVE = Path("src/fastlife/_native")
SIMD = NATIVE / "simd"

# A source install survives a missing compiler. Development, CI and wheel builds must not.
REQUIRED = os.environ.get("FASTLIFE_REQUIRE_EXTENSION") == "1"

# Here rather than in CFLAGS, because a user's CFLAGS replace Python's own.
FLAGS = (
    ["/O2"]
    if sys.platform == "win32"
    else os.environ.get("FASTLIFE_CFLAGS", "-O3 -g0 -fno-wrapv").split()
)

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
    "freethreading_compatible": True,
}


def paths(folder: Path, pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in folder.rglob(pattern))


def extension(source: str) -> Extension:
    name = ".".join(Path(source).relative_to("src").with_suffix("").parts)
    links_the_loops = name == "fastlife._native.rules"
    return Extension(
        name,
        [source, *(paths(SIMD, "*.c") if links_the_loops else [])],
        include_dirs=[SIMD.as_posix(), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        depends=paths(SIMD, "*.h" if links_the_loops else "kernels.h"),
        extra_compile_args=FLAGS,
        optional=not REQUIRED,
    )


class BuildExt(build_ext):
    def build_extensions(self) -> None:
        # Only the sources are taken over, because cythonize() drops `optional`.
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
        )
        for original, translation in zip(self.extensions, translated, strict=True):
            original.sources = translation.sources
        self.parallel = self.parallel or True
        super().build_extensions()


setup(
    ext_modules=[extension(source) for source in paths(NATIVE, "*.pyx")],
    cmdclass={"build_ext": BuildExt},
)
