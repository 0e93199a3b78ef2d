#!/usr/bin/env bash
# Builds the package into $1/lib with the caller's compiler and flags, leaving the checkout's alone.
set -euo pipefail
rm -rf "$1"
FASTLIFE_REQUIRE_EXTENSION=1 python setup.py --quiet build --build-base "$1" --build-lib "$1/lib" >/dev/null
