name: macOS
on: [push, pull_request]
permissions:
  contents: read
jobs:
  launchd:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: node scripts/setup.mjs
      - name: Scheduler contract on the real launchd
        run: >-
          npx vitest run
          test/schedulers/contract test/schedulers/launchd test/schedulers/portable
          test/system/keep-awake test/system/notify test/system/processes
      - run: node dist/cli.cjs self-test
