# From `keelson summary --json`: the line "renew" if `up` should run, and one for each thing that needs attention.
def has_any(list): list | length > 0;

(has_any(.certificates) and all(.certificates[]; .change == "renewed")) as $is_due
# A renewal restarts its readers, but never reboots or drains. A cluster's only node reboots undrained.
| (has_any(.drains) or any(.restarts[].units[]; . == "reboot")) as $is_disruptive
| ($is_disruptive or has_any(.files + .events + .others + .units.remove + [.deletions[]?[]])) as $is_edited
| (
    select($is_due and ($is_edited or has_any(.drift + .objectRepairs + .unchecked) | not)) | "renew"
  ), (
    select(has_any(.drift)) | "hosts have drifted. Read the summary, then run Deploy to repair them."
  ), (
    select(has_any(.objectRepairs)) | "API objects have drifted. Read the summary, then run Deploy to repair them."
  ), (
    select(has_any(.unchecked + .deferred)) | "hosts could not be checked. The summary names them."
  ), (
    select(any(.warnings[]; test("expires at .* all that it signed stops working")))
    | "a CA nears its end, which no renewal puts off. The summary's warnings say what to do."
  ), (
    select($is_edited or (.outcome == "changes" and ($is_due or has_any(.drift + .objectRepairs) | not)))
    | "changes on main are not applied. Read the summary, then run Deploy."
  )
