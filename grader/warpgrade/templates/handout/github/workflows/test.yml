# Runs the public cases at each push. The staff's run, with the hidden cases, gives the grade.
name: test
on: [push, workflow_dispatch]
permissions:
  contents: read
concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Grade student/
        run: make test DEVICE=cpu HTML=report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
