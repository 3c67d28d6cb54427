# The runtime driver's hooks for firewalld and ufw.

# In a process of its own, so that no setting of another file set lingers.
run_firewall() { bash "$KEELSON/bin/node/firewall-sync.sh" "$1" "$SET/files$KEELSON/settings/$UNIT.env"; }

# Compares every rule with the firewall's, which takes seconds.
repair_firewall() { run_firewall repair; }
open_firewall() { run_firewall open; }
report_firewall() { if has firewall-cmd || has ufw; then run_firewall report; fi; }
close_firewall() { run_firewall close; }
