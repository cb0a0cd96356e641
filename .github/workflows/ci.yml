name: CI
on:
  push: {branches: [main]}
  pull_request:
  schedule: [{cron: "41 3 * * 1"}]
permissions: {contents: read}
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ github.event_name == 'schedule' && 'all' || '' }}
