---
name: test
"on":
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade scenario needs the first release
      - name: Let the lab use KVM
        run: sudo chmod a+rw /dev/kvm || true
      - run: .ci/run
