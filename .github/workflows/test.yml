name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  FASTLIFE_REQUIRE_EXTENSION: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.14", "3.15"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --upgrade pip
      - run: python -m pip install . --group test --group extras
      - name: Install Golly, which judges our results on its own pattern files
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends golly
          echo FASTLIFE_REQUIRE_GOLLY=1 >>"$GITHUB_ENV"
      - run: python -m pytest

  oldest-and-free-threaded:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", numpy: "numpy==1.24.0" }
          # Before NumPy 2, the default integer on Windows has 32 bits.
          - { os: windows-latest, python: "3.11", numpy: "numpy==1.24.0" }
          - { os: ubuntu-latest, python: "3.14t", numpy: "numpy" }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --upgrade pip
      - run: python -m pip install . "${{ matrix.numpy }}" --group test
      - run: python -m pytest

  # The suite with Golly, then linters, the sdist and the sanitizers.
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: .ci/run
