# ufw as a store for firewall-ledger.sh. A rule reads as `ufw show added` prints it.

read_store() { present=$(ufw show added | sed -n "s/ comment 'keelson'\$//; s/^ufw //p"); }

present_rules() { echo "$present"; }

# Adding a rule would overwrite one for the same packets that has another action or comment.
settled_rules() { sed -E "s/ comment '.*//; s/(allow|deny|limit|reject)( log(-all)?)?/allow/; p; s/allow/deny/" <<<"$present"; }

# Older versions of ufw cannot name this protocol, and so allow all that the peer sends.
vrrp_from() { if ufw --dry-run allow from "$1" proto vrrp &>/dev/null; then echo "from $1 proto vrrp"; else echo "from $1"; fi; }

translate() {
  local kind subject ports
  while read -r kind subject ports; do
    case $kind:$ports in
      open:) echo "allow ${subject/-/:}" ;;
      allow:vrrp) echo "allow $(vrrp_from "$subject")" ;;
      allow:* | deny:*) echo "$kind from $subject to any port ${ports%/*} proto ${ports#*/}" ;;
      trust:) echo "allow from $subject" ;;
      forward:) printf 'route allow %s\n' "from $subject" "to $subject" ;;
    esac
  done
}

change() {
  local rule words said
  while read -ra rule; do
    case $1:${rule[0]} in
      # The first rule that matches decides.
      add:deny) words=(prepend "${rule[@]}" comment keelson) ;;
      add:*) words=("${rule[@]}" comment keelson) ;;
      remove:route) words=(route delete "${rule[@]:1}") ;;
      remove:*) words=(delete "${rule[@]}") ;;
    esac
    said=$(ufw "${words[@]}" 2>&1 </dev/null) ||
      fail "ufw on $NODE_NAME refused \"${words[*]}\": $said. Repair ufw, then run this again."
  done
}
