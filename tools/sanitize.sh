#!/usr/bin/env bash
# Runs the tests of compiled code under AddressSanitizer and UBSan. Needs GCC on Linux.
set -euo pipefail
sanitizers=-fsanitize=address,undefined
CC=gcc LDFLAGS=$sanitizers FASTLIFE_CFLAGS="-O1 -g1 -fno-wrapv $sanitizers -fno-sanitize-recover=all" \
    bash tools/build-copy.sh build/sanitize

export PYTHONPATH=$PWD/build/sanitize/lib PYTHONMALLOC=malloc
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
export LD_PRELOAD
# Python keeps much until it exits, so leaks are left to the tests of memory. Recording where each
# block was allocated is slow; raise malloc_context_size to see that in a report.
export ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
instruction_sets=$(python -c '
from fastlife import _kernels
assert "sanitize" in _kernels.__file__
print(*_kernels.usable()[:-2], sep=",")')

# A report goes straight to descriptor 2 as the process dies, so pytest must leave that alone.
run() {
    FASTLIFE_TEST_BACKENDS=$1 python -m pytest --numprocesses auto --dist worksteal --capture=sys \
        -m "not memory and not mostly_python" "${@:2}"
}
# These reach the vector loops, which differ with the instruction set.
run "$instruction_sets,twopass" tests/{arrays,kernels,rules} tests/plane/engines/test_engines.py "$@"
# These reach more of the Cython, but no other loop. The remaining tests reach no further code.
run "${instruction_sets%%,*}" tests/{objects,plane} tests/formats/test_{reading,writing}.py \
    --ignore=tests/plane/engines/test_{engines,policy,replay}.py "$@"
