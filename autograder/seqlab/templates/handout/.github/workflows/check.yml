# Runs the visible tests on every push. This is not the final grade: hidden tests remain.
name: Visible tests

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Visible tests (not the final grade)
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: ~/.cache/uv
          key: packages-${{ hashFiles('requirements.txt') }}
      - name: Install
        run: |
          pip install uv
          uv pip install --system --torch-backend=cpu -r requirements.txt
      # Saved here, since the usual save at the end of a job is skipped when a test fails.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/uv
          key: ${{ steps.cache.outputs.cache-primary-key }}
      # If your work is in a notebook, add: --notebook NAME.ipynb
      - name: Check
        run: python -m seqcheck --junit junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: junit
          path: junit.xml
          if-no-files-found: ignore
          retention-days: 14
