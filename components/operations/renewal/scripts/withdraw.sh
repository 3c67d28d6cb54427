#!/usr/bin/env bash
# The first part of a teardown: a node that leaves renews nothing more.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/timers.sh"

stop_jobs keelson-renewal
rm -f "$systemd_units/keelson-renewal.service"
