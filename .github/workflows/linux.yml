name: Linux
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: node:20-bookworm
      # The tests start systemd user managers, each in its own cgroup and namespaces.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
