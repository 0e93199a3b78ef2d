#!/usr/bin/env bash
# Runs the tests on processors, systems and compilers that this x86-64 Linux machine is not. Name some
# of: nehalem avx512 neon clang msvc windows macos. CONTRIBUTING.md lists what each needs.
set -euo pipefail
export FASTLIFE_TEST_EXAMPLES=40
version=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')

# Arguments: the backend that must be chosen, the build, and the command that runs Python.
kernel_tests() {
    local backend=$1 build=$2
    shift 2
    export PYTHONPATH=$PWD/$build/lib:${foreign:-$PWD/$build}/packages FASTLIFE_TEST_BACKENDS=$backend
    test "$("$@" -c 'import fastlife; print(fastlife.backend())')" = "$backend"
    # An emulated Python cannot start the children in which some tests measure memory.
    "$@" -m pytest -q -m "not memory" \
        tests/arrays/test_{step,long_runs,neighbors,rule_per_board,counting,chance,one_dimension,step_packed,quiet_regions}.py \
        tests/kernels/test_twopass.py tests/rules \
        tests/plane/engines/test_engines.py tests/plane/engines/test_grids_and_b0.py::test_b0_matches_the_rule_run_literally \
        tests/objects/test_census.py::test_it_agrees_with_separating_each_soup \
        tests/arrays/test_memory.py::test_{boards_beside_protected_pages,wide_rows_at_every_alignment}
}

nehalem() {
    bash tools/build-copy.sh build/nehalem
    export OPENBLAS_CORETYPE=Nehalem # the caller's may name instructions that this processor lacks
    kernel_tests sse2 build/nehalem qemu-x86_64 -cpu Nehalem "$(command -v python)"
}

avx512() {
    if ! grep -q avx512bw /proc/cpuinfo; then
        export FASTLIFE_CFLAGS="-O2 -g0 -mavx2 -Wno-psabi -I$PWD/tools -DFL_EMULATE_AVX512=<emulated_avx512.h>"
    fi
    bash tools/build-copy.sh build/avx512
    kernel_tests avx512 build/avx512 python
}

# Arguments: a conda platform, and a wheel platform for the packages that follow. Sets $foreign.
foreign_python() {
    foreign=$PWD/build/python-$1
    [ -d "$foreign" ] || CONDA_OVERRIDE_OSX=14 micromamba create --quiet --yes --prefix "$foreign" \
        --platform "$1" --no-pyc --channel conda-forge "python=$version"
    [ -d "$foreign/packages" ] || python -m pip install --quiet --target "$foreign/packages" \
        --only-binary :all: --platform "$2" "${@:3}"
}

neon() {
    foreign_python linux-aarch64 manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy pytest pytest-timeout hypothesis
    python tools/cross_build.py build/neon/lib .so aarch64-linux-gnu-gcc -fPIC \
        -I"$foreign/include/python$version" -I"$foreign/packages/numpy/_core/include"
    kernel_tests neon build/neon qemu-aarch64 -L /usr/aarch64-linux-gnu "$foreign/bin/python$version"
}

# The nearest thing to Apple's compiler that runs here.
clang() {
    CC=clang LDSHARED="clang -shared" bash tools/build-copy.sh build/clang
    kernel_tests "$(PYTHONPATH=build/clang/lib python -c 'import fastlife; print(fastlife.backend())')" build/clang python
}

# The branches for MSVC, whose intrinsics mingw also has.
msvc() {
    printf '%s\n' '#include <intrin.h>' '#include <stdint.h>' '#include <string.h>' '#undef __forceinline' \
        '#define __forceinline inline' '#define _MSC_VER 1940' >build/as-msvc.h
    for source in src/fastlife/_kernels/compiled/simd/*.c; do
        x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -fsyntax-only "$source"
        x86_64-w64-mingw32-gcc -Wall -Werror -mxsave -include build/as-msvc.h -fsyntax-only "$source"
    done
}

# The whole suite, on a real Windows Python under Wine.
windows() {
    foreign_python win-64 win_amd64 numpy pytest pytest-timeout hypothesis pillow colorama
    python tools/cross_build.py build/windows .pyd clang --target=x86_64-w64-mingw32 -fuse-ld=lld -DMS_WIN64 \
        -I"$foreign/include" -I"$foreign/packages/numpy/_core/include" -L"$foreign/libs" -l"python${version/./}" \
        -L"$(dirname "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)")"
    rm -f "$foreign/DLLs/_wmi.pyd" # it hangs under Wine
    export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all PATH=$PATH:/usr/lib/wine
    [ -d "$WINEPREFIX" ] || { wine64 wineboot -i && wine64 winecfg -v win10; }
    # NumPy 2 aborts on Wine's own C runtime, and Python cannot use a Linux terminal or file as a console.
    WINEDLLOVERRIDES=ucrtbase=n,b PYTHONPATH="Z:$PWD/build/windows;Z:$foreign/packages" \
        FASTLIFE_TEST_BACKENDS=avx2,python wine64 "$foreign/python.exe" -m pytest -q tests </dev/null 2>&1 | cat
}

# Linked only, since nothing here can run it.
macos() {
    local target
    for target in osx-arm64:macosx_14_0_arm64:aarch64-macos.11.0 osx-64:macosx_14_0_x86_64:x86_64-macos.10.13; do
        IFS=: read -r conda wheel zig <<<"$target"
        foreign_python "$conda" "$wheel" numpy
        python tools/cross_build.py "build/$conda" .so python -m ziglang cc -target "$zig" -undefined dynamic_lookup \
            -I"$foreign/include/python$version" -I"$foreign/packages/numpy/_core/include"
    done
}

mkdir -p build
[ $# -gt 0 ] || set -- nehalem avx512 neon clang msvc windows macos
for target in "$@"; do
    echo "== $target"
    ("$target")
done
