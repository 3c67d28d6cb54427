# shellcheck shell=bash
# What the jobs on one stack share. Source this file with `stack` set.
: "${stack:?Give the name of a stack.}"
if [[ $stack == dev ]]; then
  echo "The stack dev is the lab's, and no workflow runs it." >&2
  exit 1
fi

# A preview holds the stack's plain configuration, so it stays out of logs and artifacts.
preview=$(mktemp)
trap 'rm -f "$preview"' EXIT

on_stack() { pulumi "$@" --stack "$stack" --non-interactive; }
take_preview() { on_stack preview --json >"$preview"; }
# shellcheck disable=SC2120 # Other scripts pass flags.
summarize() { npm run --silent keelson -- summary "$preview" "$@"; }

# Previews the stack onto the job's page, and fails if the preview did.
report_preview() {
  local status=0
  take_preview || status=$?
  summarize >>"$GITHUB_STEP_SUMMARY" || status=$?
  return "$status"
}

# A diff would log the values that the summary hides.
bring_up() { on_stack up --yes --skip-preview --suppress-outputs; }
