name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade tests run the last release.
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Everything, with the real host clients
        if: runner.os == 'Linux'
        # Ubuntu keeps other users from making the network namespace that the clients run in.
        run: sudo env "PATH=$PATH" .ci/run
      - name: The tests, less the host clients
        if: runner.os == 'macOS'
        run: python tests/run.py
      - name: The tests that need no links, file modes or host clients
        if: runner.os == 'Windows'
        shell: bash
        run: >-
          python tests/run.py -n auto tests/test_portability.py tests/eventlog tests/mining
          tests/installer/test_{distribution,hosts,local,shell_tool,uninstall}.py
          tests/hooks/test_{codex,first_touch,logging,moments,signals}.py
          tests/runtime/test_{masking,shell}.py tests/entries/test_{editor,parser}.py
          tests/tasks/test_init.py tests/lifecycle/test_{entry,note}_actions.py
          tests/catalog/test_{overview,note_brief}.py tests/guard/test_{patterns,solved,undone}.py

  versions:
    name: The newest Python, and the oldest git and SQLite
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: python -m venv .venv && .venv/bin/pip install --editable . pytest pytest-xdist
      - run: .ci/versions
        shell: bash -el {0}
