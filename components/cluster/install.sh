# Sent after pull-ahead-service.sh.

before_install_images() { earlier_images=$(cat "$KEELSON/images" 2>/dev/null) || true; }

after_install_images() {
  if [[ -n $earlier_images && $(<"$KEELSON/images") != "$earlier_images" ]]; then start_pulling_ahead; fi
}
