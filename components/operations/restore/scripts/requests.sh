# What the steps of a restore share.
# shellcheck disable=SC2034 # The scripts that source this read them.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
folder=$KEELSON/units/restore
received=$BACKUPS/.received.db
# On etcd's own disk, so that a rename puts it in place.
work=/var/lib/etcd/.restoring
carried_keys=$work/sealed-keys.age
old_secrets=$work/old-secrets
# The names of the stack file's nodes, as the check was given them.
wanted_nodes=$folder/nodes
