# Set the version in package.json on the default branch, then start this by hand.
name: release
on: workflow_dispatch
permissions: {}
concurrency: release
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions: { contents: read }
    steps:
      - name: Refuse any branch but the default
        if: github.ref != format('refs/heads/{0}', github.event.repository.default_branch)
        run: echo "::error::Start the release from the default branch." && exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with: { node-version: 20 }
      - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
      - name: Let bubblewrap make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # A job of its own, so that no dependency's code runs beside a token that can write.
  tag:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions: { contents: write }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - name: Tag the version and move v1
        run: |
          version=$(node -p 'require("./package.json").version')
          if [[ ! $version =~ ^[01]\.[0-9]+\.[0-9]+$ ]]; then
            echo "::error::v1 follows only 0.x.y and 1.x.y, and package.json has $version."
            exit 1
          fi
          # Atomic, so that v1 stays put if this version was already released from another commit.
          git push --atomic origin "HEAD:refs/tags/v$version" +HEAD:refs/tags/v1
