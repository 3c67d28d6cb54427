#!/usr/bin/env bash
# Usage: lab.sh [SHARD]. Runs the lab's scenarios on the official Pulumi CLI and plugins. Needs root.
# With a shard, such as 2/6, it runs that share of the files, and their thorough tests too.
set -euo pipefail

for plugin in command kubernetes tls; do
  version=$(jq --raw-output .version "node_modules/@pulumi/$plugin/package.json")
  pulumi plugin install resource "$plugin" "$version" --exact
done

# The lab would quietly build, or stand in for, whatever it does not find.
node --input-type=module --eval '
  import { pulumiTools } from "./lab/toolchain/pulumi.ts";
  const missing = pulumiTools().items.map(({ name }) => name);
  if (missing.length > 0) throw new Error("The lab did not find the official " + missing.join(", "));
'

modprobe --all overlay br_netfilter vxlan
trap 'npm run lab -- down' EXIT
if [[ -n ${1-} ]]; then npm run test:lab:all -- --shard "$1"; else npm run test:lab; fi
