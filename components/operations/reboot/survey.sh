on_node_reboot() { facts_in "$KEELSON/units/reboot/done" reboot; }
