# Grades students' repositories with the hidden tests. README.md says how to set it up.
name: Grade

on:
  workflow_dispatch:
    inputs:
      assignment:
        description: The assignment, such as hw1_spans
        required: true
      list:
        description: The CSV file of students and repositories
        required: true
        default: repositories.csv
      deadline:
        description: Take the last commit up to this time, such as 2027-02-01T23:59:59-05:00
      ref:
        description: A branch or tag to take in place of the default branch

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    # Inputs and secrets reach a script only as variables, so that nothing in them is run.
    env:
      ASSIGNMENT: ${{ inputs.assignment }}
      LIST: ${{ inputs.list }}
      DEADLINE: ${{ inputs.deadline }}
      REF: ${{ inputs.ref }}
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
      - name: Gather
        env:
          SEQLAB_TOKEN: ${{ secrets.SEQLAB_TOKEN }}
        run: seqlab gather "$LIST" --out "$RUNNER_TEMP/class" ${DEADLINE:+--deadline "$DEADLINE"} ${REF:+--ref "$REF"}
      - name: Grade
        env:
          SEQLAB_SEED: ${{ secrets.SEQLAB_SEED }}
        run: |
          if [ -z "$SEQLAB_SEED" ]; then
            echo "::error::Set the secret SEQLAB_SEED to the text of solutions/seed.txt."
            exit 2
          fi
          # Until this mark is printed again, nothing in the log is read as a workflow command.
          mark=$(python -I -c "import secrets; print(secrets.token_hex())")
          echo "::stop-commands::$mark"
          trap 'echo "::$mark::"' EXIT
          seqlab grade "$ASSIGNMENT" "$RUNNER_TEMP/class" --out "$RUNNER_TEMP/reports" 2>&1
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: reports
          path: ${{ runner.temp }}/reports
          if-no-files-found: ignore
