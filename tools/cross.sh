#!/usr/bin/env bash
# Runs the kernel tests on processors that this x86-64 Linux machine is not, and compiles for
# Windows. Name some of: nehalem avx512 neon windows. CONTRIBUTING.md lists what each needs.
set -euo pipefail
export FASTLIFE_TEST_EXAMPLES=40

# Arguments: the backend that must be chosen, the build, and the command that runs Python.
kernel_tests() {
    local backend=$1 build=$2
    shift 2
    export PYTHONPATH=$PWD/$build/lib:$PWD/$build/packages FASTLIFE_TEST_BACKENDS=$backend
    test "$("$@" -c 'import fastlife; print(fastlife.backend())')" = "$backend"
    "$@" -m pytest -q tests/arrays/test_{step,long_runs}.py tests/{native,rules} tests/plane/test_engines.py \
        tests/arrays/test_memory.py::test_{boards_beside_protected_pages,wide_rows_at_every_alignment}
}

nehalem() {
    bash tools/build-copy.sh build/nehalem
    kernel_tests sse2 build/nehalem qemu-x86_64 -cpu Nehalem "$(command -v python)"
}

avx512() {
    if ! grep -q avx512bw /proc/cpuinfo; then
        export FASTLIFE_CFLAGS="-O2 -g0 -mavx2 -Wno-psabi -I$PWD/tools -DFL_EMULATE_AVX512=<emulated_avx512.h>"
    fi
    bash tools/build-copy.sh build/avx512
    kernel_tests avx512 build/avx512 python
}

neon() {
    local version arm=$PWD/build/arm-python
    version=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    [ -d "$arm" ] ||
        micromamba create --quiet --yes --prefix "$arm" --platform linux-aarch64 --no-pyc \
            --channel conda-forge "python=$version"
    CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" SETUPTOOLS_EXT_SUFFIX=.so \
        CFLAGS="-I$arm/include/python$version" bash tools/build-copy.sh build/neon
    python -m pip install --quiet --target build/neon/packages --only-binary :all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy pytest hypothesis
    kernel_tests neon build/neon qemu-aarch64 -L /usr/aarch64-linux-gnu "$arm/bin/python$version"
}

# Twice: as mingw itself, and then taking the branches for MSVC, whose intrinsics mingw also has.
windows() {
    mkdir -p build
    printf '%s\n' '#include <intrin.h>' '#include <stdint.h>' '#include <string.h>' '#undef __forceinline' \
        '#define __forceinline inline' '#define _MSC_VER 1940' >build/as-msvc.h
    for source in src/fastlife/_native/simd/*.c; do
        x86_64-w64-mingw32-gcc -O3 -Wall -Wextra -Werror -c "$source" -o /dev/null
        x86_64-w64-mingw32-gcc -Wall -Werror -mxsave -include build/as-msvc.h -fsyntax-only "$source"
    done
}

[ $# -gt 0 ] || set -- nehalem avx512 neon windows
for target in "$@"; do
    echo "== $target"
    ("$target")
done
