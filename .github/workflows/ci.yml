name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian, whose packages the emulator's image is built from
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/foreflex/emulator
          key: emulator-${{ hashFiles('tests/support/emulator/image.py') }}
      - run: bash .ci/run
