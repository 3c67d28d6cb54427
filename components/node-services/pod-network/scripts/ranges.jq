# Pod ranges as text. A range is { groups, width, size }: its numbers, their bits, and its mask's size.

def from_hex: reduce explode[] as $code (0; . * 16 + $code - (if $code > 57 then 87 else 48 end));

# The eight groups of an IPv6 address.
def spelt_out:
  split("::") | map(split(":")) | .[0] + [range(8 - (add | length)) | "0"] + (.[1] // []);

# As the kernel prints it: the first of the longest runs of zeros becomes "::".
def shortened:
  . as $groups
  | [range(8) | { start: ., stop: first(range(.; 9) | select($groups[.] != "0")) }]
  | min_by([.start - .stop, .start])
  | if .stop - .start < 2 then $groups | join(":")
    else ($groups[:.start] | join(":")) + "::" + ($groups[.stop:] | join(":")) end;

def parsed:
  split("/") as [$address, $size]
  | { size: ($size | tonumber) }
  + if $address | contains(":") then { width: 16, groups: ($address | spelt_out | map(from_hex)) }
    else { width: 8, groups: ($address | split(".") | map(tonumber)) } end;

# The groups, with every bit after the first $size cleared.
def masked($size):
  .width as $width
  | [.groups | to_entries[] | pow(2; [[(.key + 1) * $width - $size, 0] | max, $width] | min) as $step | .value - .value % $step];

def is_canonical:
  test("\\A(0|[1-9][0-9]*)(\\.(0|[1-9][0-9]*)){3}/[1-9][0-9]*\\z")
  or (test("\\A[0-9a-f:]+/[1-9][0-9]*\\z") and contains(":") and (test("(\\A|:)0[0-9a-f]") | not)
    and (split("/")[0] | . == (spelt_out | shortened)));

# Whether the text is one of the shares of $size bits that the controller manager cuts from $whole.
def is_share_of($whole; $size):
  type == "string" and is_canonical
  and (parsed | .size == $size and masked($size) == .groups and masked($whole.size) == $whole.groups);
