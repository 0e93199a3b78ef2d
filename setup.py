"""Describe the compiled extensions. Everything else is in pyproject.toml."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNELS = Path("src/fastlife/_kernels")
SIMD = KERNELS / "compiled/simd"

# A source install survives a missing compiler. Development, CI and wheel builds must not.
REQUIRED = os.environ.get("FASTLIFE_REQUIRE_EXTENSION") == "1"

# Here rather than in CFLAGS, because a user's CFLAGS replace Python's own. setuptools asks MSVC to
# optimise across files, which could carry AVX into code that every processor runs.
FLAGS = (
    ["/O2", "/GL-"]
    if sys.platform == "win32"
    else os.environ.get("FASTLIFE_CFLAGS", "-O3 -g0 -fno-wrapv").split()
)
# Other compilers switch these on within the file. Without them MSVC may mix in slow legacy SSE.
MSVC_ARCHITECTURES = {"avx2.c": "/arch:AVX2", "avx512.c": "/arch:AVX512"}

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
    links_the_loops = name == "fastlife._kernels.compiled.extension"
    return Extension(
        name,
        [source, *(paths(SIMD, "*.c") if links_the_loops else [])],
        include_dirs=[SIMD.as_posix(), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        depends=paths(SIMD, "*.h" if links_the_loops else "kernels.h"),
        extra_compile_args=FLAGS,
        optional=not REQUIRED,
    )


def translate(extensions: list[Extension]) -> None:
    """Only the sources are taken over, because cythonize() drops `optional`."""
    translated = cythonize(
        extensions,
        build_dir="build/cython",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
    )
    for original, translation in zip(extensions, translated, strict=True):
        original.sources = translation.sources


class BuildExt(build_ext):
    def build_extensions(self) -> None:
        translate(self.extensions)
        self.parallel = self.parallel or True
        self.compiler.compile = partial(self.compile_side_by_side, self.compiler.compile)
        super().build_extensions()

    def compile_side_by_side(self, compile_files, sources, extra_postargs, **options) -> list[str]:
        """setuptools would compile the instruction sets, which share a module, one at a time."""
        is_msvc_on_x86 = self.compiler.compiler_type == "msvc" and self.plat_name == "win-amd64"

        def compile_file(source: str) -> str:
            flags = list(extra_postargs)
            if is_msvc_on_x86 and Path(source).name in MSVC_ARCHITECTURES:
                flags.append(MSVC_ARCHITECTURES[Path(source).name])
            return compile_files([source], extra_postargs=flags, **options)[0]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_file, sources))


EXTENSIONS = [extension(source) for source in paths(KERNELS, "*.pyx")]

if __name__ == "__main__":  # tools/cross_build.py imports the above
    setup(ext_modules=EXTENSIONS, cmdclass={"build_ext": BuildExt})
