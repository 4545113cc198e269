name: check
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        target: [check, check-long]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # As root, so that it can install Slurm and test the sandbox's separate user.
      - run: sudo .ci/run ${{ matrix.target }}
