name: Run the lab's scenarios
description: Restores the lab's toolchain, runs the scenarios as root, and caches what they built.
inputs:
  shard:
    description: A share of test:lab:all, as in 2/6. Without it, test:lab runs.
    default: ""
runs:
  using: composite
  steps:
    - uses: ./.github/actions/setup
    # These two build and fetch what the lab's hosts run.
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: stable
        cache: false
    - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      with:
        init-shell: none

    # The key starts with the recipes and the default versions. Scenarios name more versions, so a
    # saved key ends with a digest of the items that they built.
    - id: key
      run: echo "prefix=$PREFIX" >>"$GITHUB_OUTPUT"
      shell: bash
      env:
        PREFIX: toolchain-${{ runner.arch }}-${{ inputs.shard || 'ci' }}-${{ hashFiles('lab/toolchain/**', 'components/spec/versions.ts', 'components/spec/artifacts.ts', 'Pulumi.dev.yaml') }}-
    - id: restore
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/toolchain.tar
        key: ${{ steps.key.outputs.prefix }}
        restore-keys: ${{ steps.key.outputs.prefix }}
    - run: sudo --set-home .github/scripts/toolchain-archive.sh unpack "$RUNNER_TEMP/toolchain.tar"
      shell: bash

    - run: sudo --set-home env "PATH=$PATH" .github/scripts/lab.sh "$SHARD"
      shell: bash
      env:
        SHARD: ${{ inputs.shard }}

    # Also after a failed test: an item is only there once it is whole.
    - id: pack
      if: ${{ !cancelled() }}
      run: sudo --set-home .github/scripts/toolchain-archive.sh pack "$RUNNER_TEMP/toolchain.tar" "$RESTORED" | tee --append "$GITHUB_OUTPUT"
      shell: bash
      env:
        RESTORED: ${{ steps.restore.outputs.cache-matched-key }}
    - if: ${{ !cancelled() && steps.pack.outputs.digest }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/toolchain.tar
        key: ${{ steps.key.outputs.prefix }}${{ steps.pack.outputs.digest }}
