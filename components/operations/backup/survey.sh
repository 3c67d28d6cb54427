# Snapshots outlive a teardown.
on_any_host_snapshots() { facts snapshot < <(ls "$BACKUPS/snapshots" 2>/dev/null); }
