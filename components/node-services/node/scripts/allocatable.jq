# Reads a Node and its pods, and weighs them against $limits, the lines of allocatable.sh.

def amount:
  capture("^(?<number>[0-9.]+([eE][-+]?[0-9]+)?)(?<unit>[A-Za-z]*)$")
  | (.number | tonumber) * ({
      "": 1, m: 0.001, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15,
      Ki: 1024, Mi: pow(2; 20), Gi: pow(2; 30), Ti: pow(2; 40), Pi: pow(2; 50)
    }[.unit] // empty);

def total(values): [values] | add // 0;
def entry($name): [splits(",") | capture("^(?<key>[^:=<]+)(: |=|<)(?<value>.*)$") | select(.key == $name).value] | last;
def cpu_count: total(splits(",") | split("-") | map(tonumber) | last - first + 1);

# Sidecars run beside the containers, and other init containers before them.
def request($name):
  def own: total(.resources.requests[$name] // empty | amount);
  (.resources.requests[$name] // empty | amount) // ([
    total(.containers[], (.initContainers[]? | select(.restartPolicy == "Always")) | own), (.initContainers[]? | own)
  ] | max);

def resources($limits): ($limits | split("\n")) as [$kube, $system, $eviction, $cpus, $most_pods, $pods_per_core]
| .[0].status as $node
| [.[1].items[] | select((.status.phase | IN("Succeeded", "Failed")) or .metadata.deletionTimestamp | not).spec] as $pods
| def capacity($name): $node.capacity[$name] // empty | amount;
  def reserved($name): total($kube, $system | entry($name) // empty | amount);
  def requested($name): total($pods[] | request($name), (.overhead[$name] // empty | amount));
  # The kubelet has default thresholds only if none is given.
  def threshold($name; $signal; $default):
    total(if $eviction == "" then $default else $eviction | entry($signal) // empty end
      | if . == "100%" then 0 elif endswith("%") then capacity($name) * (.[:-1] | tonumber) / 100 else amount end);
  ( { name: "pods", unit: "", scale: 1, needed: ($pods | length),
      left: ([($most_pods | tonumber? | select(. > 0)) // 110, ($pods_per_core | tonumber? | select(. > 0) * capacity("cpu"))] | min) },
    { name: "cpu", unit: "m", scale: 0.001, needed: requested("cpu"),
      left: (capacity("cpu") - if $cpus == "" then reserved("cpu") else $cpus | cpu_count end) },
    { name: "memory", unit: "Mi", scale: pow(2; 20), needed: requested("memory"),
      left: (capacity("memory") - reserved("memory") - threshold("memory"; "memory.available"; "100Mi")
        - total($node.capacity | keys[] | select(startswith("hugepages-")) | capacity(.))) },
    { name: "ephemeral-storage", unit: "Mi", scale: pow(2; 20), needed: requested("ephemeral-storage"),
      left: (capacity("ephemeral-storage") - reserved("ephemeral-storage") - threshold("ephemeral-storage"; "nodefs.available"; "10%")) } )
| .allocatable = ($node.allocatable[.name] // "0" | amount);

# What the pods leave, in thousandths of a core and in MiB. $used is the memory that they hold, in bytes.
def room($limits; $used):
  [ resources($limits) | if .name == "memory" then .needed = ([.needed, $used] | max) else . end
    | { (.name): ([(.left - .needed) / .scale | floor, 0] | max) } ] | add;

def lacks($limits): resources($limits) | .scale as $scale
| def rounded: [. / $scale + 0.5 | floor, 0] | max;
  select((.left | rounded) < ([.needed, .allocatable] | min | rounded))
| "\(.name): \(.needed | rounded)\(.unit) in use, \(.left | rounded)\(.unit) allowed";
