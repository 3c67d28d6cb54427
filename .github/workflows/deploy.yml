# Runs `pulumi up` on each stack that a merge affects, or by hand on the stack that you name.
# It fails if the changes to any node still wait afterwards.
name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      stack:
        description: The stack to bring up to date
        required: true

permissions: {}

jobs:
  stacks:
    if: github.ref == 'refs/heads/main' && !github.event.repository.fork
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      names: ${{ steps.affected.outputs.names }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: affected
        run: .github/scripts/affected-stacks.sh "$BEFORE" "$ONLY" >>"$GITHUB_OUTPUT"
        env:
          BEFORE: ${{ github.event.before }}
          ONLY: ${{ inputs.stack }}

  up:
    needs: stacks
    if: needs.stacks.outputs.names != '[]'
    strategy:
      # One stack's failure must not interrupt another's roll.
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.names) }}
    environment: ${{ matrix.stack }}
    # Shared with upkeep.yml.
    concurrency:
      group: stack-${{ matrix.stack }}
      cancel-in-progress: false
    runs-on: ${{ vars.KEELSON_RUNNER || 'ubuntu-24.04' }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The branch as it is now, so that a late or repeated run cannot undo a newer merge.
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: .github/scripts/with-agent.sh .github/scripts/deploy.sh "$STACK"
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          SSH_PRIVATE_KEY: ${{ secrets.SSH_PRIVATE_KEY }}
