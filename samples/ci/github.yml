# For .github/workflows/ of a repository with HTCondor configuration. It needs no macroc.yaml.
# Set the repository variables MACROC_REPOSITORY (owner/name) and MACROC_REF (a tag or a commit).
# If that repository is private, its checkout also needs a `token`.
name: HTCondor configuration
on: [push, pull_request]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      actions: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      # With no name, the next step would check out this repository again.
      - if: ${{ !vars.MACROC_REPOSITORY }}
        run: echo '::error::Set the variable MACROC_REPOSITORY' && exit 1
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MACROC_REPOSITORY }}
          ref: ${{ vars.MACROC_REF }}
          path: .macroc-source
      # macroc needs GCC 16, which `make deps` takes from conda-forge if apt does not have it.
      - uses: mamba-org/setup-micromamba@v2
      - name: Build macroc, outside the tree that it checks
        run: |
          mv .macroc-source "$RUNNER_TEMP/macroc"
          make -C "$RUNNER_TEMP/macroc" -j"$(nproc)" deps all
          echo "$RUNNER_TEMP/macroc/build" >>"$GITHUB_PATH"

      # GitHub shows only ten annotations of each severity, so the log gets the whole text too.
      - name: Annotate the change
        run: macroc lint --format github || true
      - name: Show the findings, and fail on errors
        run: macroc lint --color always

      # The rest is for repositories that have code scanning.
      # A run that stops early writes no report.
      - name: Write SARIF
        id: sarif
        if: ${{ !cancelled() }}
        run: macroc lint --format sarif >macroc.sarif || test -s macroc.sarif
      - if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: macroc.sarif
