name: macOS
on: [push, pull_request]
permissions:
  contents: read
jobs:
  launchd:
    runs-on: macos-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: node scripts/setup.mjs
      - name: Scheduler contract on the real launchd
        run: >-
          npx vitest run
          test/schedulers/contract test/schedulers/launchd test/schedulers/portable
          test/system/keep-awake test/system/notify test/system/processes
      - run: node dist/cli.cjs self-test
      - name: The wrapper on a BSD terminal, and snapshots on APFS
        run: npx vitest run test/wrapper/passthrough test/snapshots/restore test/git/repository
      - name: Tools for the ordinary tasks
        run: |
          brew install gnupg postgresql@16
          bin=$(brew --prefix postgresql@16)/bin
          printf '#!/bin/sh\nexec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" --use-mock-keychain "$@"\n' >"$bin/chromium"
          chmod +x "$bin/chromium"
          echo "$bin" >>"$GITHUB_PATH"
      - name: The accidents and the ordinary tasks under the real sandbox-exec
        run: |
          npx vitest run test/confine
          npx vitest run test/slow/confine-tasks -t sandbox-exec
