name: Tests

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
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # The tests write their own files as UTF-8. Those in tests/windows run Kibitz without this.
      PYTHONUTF8: "1"
    steps:
      # Stored samples and digests depend on the line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "uv>=0.13,<0.14"
      - if: runner.os == 'Linux'
        run: make lint lint-js
      - run: uv run --locked --group dev pytest --numprocesses auto --dist loadfile
