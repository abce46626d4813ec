name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    # .ci/run installs Debian's packages. Ubuntu's chromium is a snap.
    container:
      image: python:3.11-bookworm
      # A parent for orphans, so that tests can see that a killed process has gone.
      options: --init
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ibid/models
          key: models-${{ hashFiles('libs/ibid/local_models/catalogue.py') }}
      - run: .ci/run
