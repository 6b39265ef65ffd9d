name: kind

on:
  pull_request:
    paths: [config/**, e2e/**, hack/**, test/**, .github/workflows/kind.yaml]
  schedule:
  - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        fetch-depth: 0 # the last release is built from its commit
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - run: make e2e-kind
      env:
        # clusterctl downloads CAPI, CAPZ and cert-manager from GitHub, which limits anonymous callers.
        GITHUB_TOKEN: ${{ github.token }}
    - name: Keep the logs
      if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: kind-logs
        path: .sandbox/kind/logs
        include-hidden-files: true
