on_node_hibernation() { facts_in "$KEELSON/asleep" sleep; }
