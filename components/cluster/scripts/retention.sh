# Decides which snapshots go, on a host and in the bucket. A list has a line "NAME BYTES" for each.
snapshots=$BACKUPS/snapshots

list_snapshots() { find "$snapshots" -maxdepth 1 -type f -printf '%f %s\n'; }

# delete_snapshots <NAMES
delete_snapshots() { (cd "$snapshots" && xargs --no-run-if-empty --delimiter '\n' rm -f --); }

# rank_snapshots [NEWEST DAILY WEEKLY] <LIST: a line "RANK NAME BYTES" for each of Keelson's, the most
# valuable first. The tiers take turns: the second newest, the day before's last and the week before's
# last all have rank 2. So little room thins the history out before it shortens it. Rank 0 is in no tier.
rank_snapshots() {
  sort --reverse | awk -v newest="${1:--1}" -v daily="${2:--1}" -v weekly="${3:--1}" '
    function count(tier, period, limit) {
      if ((tier, period) in seen) return
      seen[tier, period] = 1
      place = ++places[tier]
      if ((limit < 0 || place <= limit) && (rank == 0 || place < rank)) rank = place
    }
    # Weeks start on Mondays. Years start in March here, which puts the leap day last.
    function week(year, month, day) {
      if (month < 3) { year--; month += 12 }
      return int((365 * year + int(year / 4) - int(year / 100) + int(year / 400) + int((153 * (month - 3) + 2) / 5) + day + 1) / 7)
    }
    NF == 2 && length($1) > 17 && substr($1, 1, 17) ~ /^[0-9]+T[0-9]+Z-$/ {
      label = substr($1, 18)
      rank = 0
      if (label ~ /^before-.*\.db$/) count("before", $1, -1)
      else if (label == "manual.db" || label == "scheduled.db") count(label, $1, newest)
      else next
      if (label == "scheduled.db") {
        count("daily", substr($1, 1, 8), daily)
        count("weekly", week(substr($1, 1, 4) + 0, substr($1, 5, 2) + 0, substr($1, 7, 2) + 0), weekly)
      }
      print rank, $1, $2
    }' | sort --key 1,1n --key 2,2
}

# expired_snapshots NEWEST DAILY WEEKLY BUDGET LATEST <LIST: prints the names that go. A budget of 0
# is none. The newest of each kind stays, and so does LATEST, which a wrong clock can make look old.
expired_snapshots() {
  rank_snapshots "$1" "$2" "$3" | awk -v budget="$4" -v latest="$5" '
    $1 == 1 || $2 == latest { used += $3; next }
    { ranks[++count] = $1; names[count] = $2; sizes[count] = $3 }
    END {
      for (at = 1; at <= count; at++) {
        if (ranks[at] == 0 || (budget > 0 && used + sizes[at] > budget)) print names[at]
        else used += sizes[at]
      }
    }'
}

# snapshots_to_free BYTES LAST_GOOD <LIST: the least valuable that add up to BYTES, or none if all would not.
snapshots_to_free() {
  rank_snapshots | tac | awk -v wanted="$1" -v last_good="$2" '
    $2 != last_good && freed < wanted { freed += $3; names = names $2 "\n" }
    END { if (freed >= wanted) printf "%s", names }'
}
