---
name: test-full
"on":
  schedule:
    - cron: "17 2 * * 0"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test-full:
    runs-on: ubuntu-24.04
    # GitHub ends a job after 6 hours, so each release has its own.
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        debian: [11, 12, 13]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade scenario needs the first release
      - name: Provide the Python that the newest ansible-core needs
        id: newest
        uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          update-environment: false
      - name: Let the lab use KVM
        run: sudo chmod a+rw /dev/kvm || true
      - run: make test-full DEBIAN=${{ matrix.debian }}
        env:
          NEWEST_PYTHON: ${{ steps.newest.outputs.python-path }}
