#!/usr/bin/env bash
# Runs the tests of compiled code on every instruction set under AddressSanitizer and UBSan. Needs GCC on Linux.
set -euo pipefail
sanitizers=-fsanitize=address,undefined
CC=gcc LDFLAGS=$sanitizers FASTLIFE_CFLAGS="-O1 -g1 -fno-wrapv $sanitizers -fno-sanitize-recover=all" \
    bash tools/build-copy.sh build/sanitize

export PYTHONPATH=$PWD/build/sanitize/lib PYTHONMALLOC=malloc
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
export LD_PRELOAD
# Python keeps much until it exits, so leaks are left to the tests of memory.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
FASTLIFE_TEST_BACKENDS=$(python -c '
from fastlife import _kernels
assert "sanitize" in _kernels.__file__
print(*_kernels.usable()[:-1], sep=",")')
export FASTLIFE_TEST_BACKENDS

# A report goes straight to descriptor 2 as the process dies, so pytest must leave that alone.
# The other folders reach no compiled code that these do not.
python -m pytest --numprocesses auto --dist worksteal --capture=sys -m "not memory" \
    tests/{arrays,kernels,objects,plane,rules} tests/formats/test_{reading,writing}.py "$@"
