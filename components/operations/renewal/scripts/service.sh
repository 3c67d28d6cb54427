#!/usr/bin/env bash
# The process of keelson-renewal.service: a check of the leaves, a pause, and this file anew, which
# may be of another release by then.
source "${BASH_SOURCE[0]%/*}/schedule.sh"

bash "$KEELSON/bin/renewal/$NODE_ROLE.sh" || true
sleep "$(period)"
exec bash "${BASH_SOURCE[0]}"
