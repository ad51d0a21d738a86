# Proves the course on every change: references pass, stubs score 0, mistakes are caught, nothing leaks.
name: Verify

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: verify-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/uv
          key: packages-${{ hashFiles('vendor/*.whl') }}
      - name: Install
        run: |
          pip install uv
          uv pip install --system --torch-backend=cpu vendor/*.whl
      # With the public seed: code from a pull request is never given the private one.
      - name: Verify
        run: seqlab verify
