"""Build the package for another system: cross_build.py FOLDER SUFFIX COMMAND...

The modules and directives are those of setup.py. COMMAND compiles and links one of them, and must
name the other system's headers for Python and NumPy.
"""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main(folder, suffix, *command):
    setup = runpy.run_path("setup.py")
    setup["translate"](setup["EXTENSIONS"])
    shutil.rmtree(folder, ignore_errors=True)
    unwanted = shutil.ignore_patterns("*.so", "__pycache__", "*.egg-info")
    shutil.copytree("src", folder, ignore=unwanted)

    def build(extension):
        target = Path(folder, *extension.name.split(".")).with_suffix(suffix)
        macros = [f"-D{name}={value}" for name, value in extension.define_macros]
        options = ["-shared", "-O2", "-DNDEBUG", f"-I{setup['SIMD']}", *macros]
        subprocess.run([*command, *options, *extension.sources, "-o", target], check=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, setup["EXTENSIONS"]))
    print(f"Linked {len(setup['EXTENSIONS'])} modules in {folder}")


if __name__ == "__main__":  # Cython's processes may import this file again
    main(*sys.argv[1:])
