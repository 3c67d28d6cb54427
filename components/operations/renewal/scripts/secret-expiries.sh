#!/usr/bin/env bash
# Tells keelson status when the certificates in Secrets end; changes nothing.
# shellcheck source=components/operations/renewal/scripts/schedule.sh
source "${BASH_SOURCE[0]%/*}/schedule.sh"
# shellcheck source=components/operations/renewal/scripts/lease.sh
source "$KEELSON/bin/renewal/lease.sh"
# shellcheck source=components/operations/renewal/scripts/secrets.sh
source "$KEELSON/bin/renewal/secrets.sh"

serving_secrets | while read -r name _ _ certificate _; do
  end=$(base64 --decode <<<"$certificate" | openssl x509 -noout -enddate) || continue
  fact expiry "secret/$name" "$(date --date "${end#*=}" +%s)"
done
