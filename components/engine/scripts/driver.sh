# The hooks through which converge.sh drives a Unit, with their defaults. Every driver also has:
#   healthy   succeeds when a process with exactly these files is doing its job
#   restart   replaces the process
# `healthy` passes on the status of a timeout or a crash, which means "unknown" (ask_health in base.sh).

# What the change at hand does: converge.sh sets $CHANGES to the index lines of the files that differ.
has_effect() { [[ $CHANGES$'\n' == *" $1"$'\n'* ]]; }
changes_path() { [[ $'\n'$CHANGES == *$'\n'"$1"* ]]; }

# How long a new process may take to become healthy, in seconds.
start_timeout_seconds() { echo 120; }
# How the preview says that `healthy` failed.
unhealthy_reason() { echo "is not healthy"; }

# Succeeds if a process that is not `healthy` may still have clients, and so must wait its turn.
is_serving() { false; }

# Succeeds if it may change while another such Unit does. Going back is always done alone.
shares_host() { false; }

# Downloads, pulls and adds to the staged set. Nothing has been stopped yet.
prepare() { :; }
# Stands in for `prepare` when the staged set is a copy of the last good one with newer leaves.
prepare_leaves() { :; }
# Succeeds if the process must restart although its own files are right.
needs_restart() { false; }
# Moves pods away, if the coming restart calls for that.
drain_if_needed() { :; }
# Succeeds once a drained node can take pods again.
is_ready_for_pods() { :; }
# Undoes `drain_if_needed`, however the change ended.
uncordon_if_drained() { :; }
# Fails if the process is serving and the cluster cannot spare it for a moment.
require_spare() { :; }
# The same, right before it stops: this may also hand its work over.
gate() { require_spare; }
before_swap() { :; }
reload() { :; }
# Nudges a process whose files are right but which is down.
revive() { :; }
# Stands in for `healthy` when the process was down, as its peers may still be.
started() { healthy; }
# Prints the checks (checks.sh) that this change must not make fail.
checks() { :; }
# end_checks CHECKS: removes what those have made.
end_checks() { :; }
# Runs the scripts that the Unit's services would run by themselves, to try a new release.
run_own_scripts() { :; }
# Prints the checks that those must not make fail.
release_checks() { :; }
# Succeeds when further waiting is pointless.
crashing() { false; }
logs() { :; }
# Adds lines to the survey. $is_healthy says what `healthy` found.
report() { :; }
# Undoes, at teardown, whatever is more than a file.
remove() { :; }
