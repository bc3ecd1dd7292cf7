name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
      - run: docker build -t mlgrader .
      - run: docker run --rm --network none -v "$PWD:/work" mlgrader batch cost_function examples/class --out results

  # Most tests grade, and many use Linux's own tools. These are the ones that need neither.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHONUTF8: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install -e ".[test]"
      - run: pytest tests/protocol tests/sheets tests/test_layers.py
      - run: grader verify --seeds 2 --annotate
      - run: grader release cost_function --out "$RUNNER_TEMP/kit"
      - run: python tests/machines/student.py "$RUNNER_TEMP/kit"
      - name: Grade under Seatbelt
        if: runner.os == 'macOS'
        run: |
          grader doctor
          grader batch cost_function examples/class --out results
