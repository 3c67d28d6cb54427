# Tells the survey how the host's own renewals go. Until the survey ends, none begins.
before_survey_renewal() {
  local file units service=keelson-renewal.service
  [[ -e $KEELSON/units/scripts/good/files/etc/systemd/system/$service ]] || return 0
  exec {units}<"$KEELSON/units"
  flock --shared --wait 5 "$units" || true
  for file in "$KEELSON"/units/*/good/renewal-failure*; do
    if [[ -s $file ]]; then fact warning "$(<"$file")"; fi
  done
  if compgen -G "$KEELSON/units/*/good/renewed" >/dev/null; then fact has renewed-leaves; fi
  case $(systemctl show --property ActiveState,UnitFileState "$service") in
    *=inactive* | *=failed*) fact drift scripts "$service was stopped" none ;;
    *=disabled*) fact drift scripts "$service was disabled" none ;;
  esac
}
