# Adds to an API server's manifest the issuers and audiences that the manifest $good accepts and it
# lacks. A comment at the end says until when each is kept. $now is in seconds.

# A program that reads its token only once can use it for a year.
def grace: 366 * 24 * 3600;
def mark: "# Kept for tokens that pods hold: ";

def unquoted:
  if startswith("\"") then fromjson
  elif startswith("'") then .[1:-1] | gsub("''"; "'")
  else . end;

def is_flag($name): test("^ +- [\"']?--\($name)=");
def flag_values($name): [.[] | select(is_flag($name)) | sub("^ +- "; "") | unquoted | ltrimstr("--\($name)=")];

# --api-audiences takes a line of CSV, and defaults to the issuers.
def from_csv: scan("\"(?:[^\"]|\"\")*\"|[^,]+") | if startswith("\"") then .[1:-1] | gsub("\"\""; "\"") else . end;
def to_csv: if test("[,\"]") then [.] | @csv else . end;
def issuers: flag_values("service-account-issuer");
def listed_audiences: [flag_values("api-audiences")[] | from_csv];
def audiences: if listed_audiences == [] then issuers else listed_audiences end;

($good | split("\n")) as $old
| (rtrimstr("\n") | split("\n")) as $new
| [$old[] | select(startswith(mark)) | ltrimstr(mark) | fromjson] as $marks
| [
    ({ flag: "service-account-issuer", value: (($old | issuers) - ($new | issuers))[] },
     { flag: "api-audiences", value: (($old | audiences) - ($new | audiences))[] })
    | . as $entry
    | first(($marks[] | select(del(.until) == $entry)), . + { until: ($now + grace | todate) })
    | select(.until > ($now | todate))
  ] as $kept
# The first issuer signs, so these go after the last.
| ([$new | to_entries[] | select(.value | is_flag("service-account-issuer") or is_flag("api-audiences")).key] | max) as $last
| if $kept == [] then $new[] else
    $new[:$last + 1][],
    ( (if ($new | listed_audiences) == [] then { flag: "api-audiences", value: ($new | issuers)[] } else empty end), $kept[]
      | "--\(.flag)=\(if .flag == "api-audiences" then .value | to_csv else .value end)"
      | ($new[$last] | sub("- .*"; "- ")) + (if test("^[-\\w=:/.]*\\w$") then . else tojson end) ),
    $new[$last + 1:][],
    ($kept[] | mark + tojson)
  end
