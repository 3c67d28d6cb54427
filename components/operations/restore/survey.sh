on_node_restore() {
  facts_in "$KEELSON/units/restore/done" restored
  facts_in "$KEELSON/units/restore/seeded" seeded
}
