#!/bin/sh
# Installed as pulumi-resource-NAME. Checkouts share the cache, so the environment says which runs.
# The plugins that these stand for are compiled, and strip no types at each start.
export NODE_COMPILE_CACHE="${KEELSON_LAB_CHECKOUT:?}/node_modules/.cache/substitutes"
exec "${KEELSON_LAB_NODE:?}" "${KEELSON_LAB_CHECKOUT:?}/lab/plugins/${0##*-}/main.ts" "$@"
