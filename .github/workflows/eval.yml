# Fails if a measure of quality has fallen below tests/evals/baseline.json.
#
# The data sets are not in the repository. Put them on a runner of your own, then set two repository
# variables: EVAL_DATA, the folder's absolute path there, and EVAL_RUNNER, that runner's label.
# Until EVAL_DATA is set, the job is skipped.
name: Evaluation

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  eval:
    if: vars.EVAL_DATA != ''
    runs-on: ${{ vars.EVAL_RUNNER || 'self-hosted' }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make eval DATA="$DATA"
        env:
          DATA: ${{ vars.EVAL_DATA }}
