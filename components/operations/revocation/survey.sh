# The state may know of fewer revocations than the host.
on_node_revocations() { survey_applied_file revocations "$KEELSON/revocations.json"; }
