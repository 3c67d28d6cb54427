# The input is the list that render.ts writes. $issued has the certificates that the cluster itself
# issued to a refused name: {DIGEST: {name, since, "end"}}, where `since` names the revocation.

def id_key: "authentication.kubernetes.io/credential-id";
def id_prefix: "X509SHA256=";

# A name in $spared keeps the entry that it had before.
def in_force($before; $spared):
  ($spared | map({key: ., value: true}) | from_entries) as $is_spared
  | .names = ([(.names[]? | select($is_spared[.name] | not)), ($before.names[]? | select($is_spared[.name]))]
    | map(select(.until > now)) | sort_by(.name))
  | if (.strangers.until // 0) > now then . else del(.strangers) end;

def is_stranger($name):
  .strangers and (.strangers | all(.known[]; . != $name) and all(.knownPrefixes[]; . as $prefix | $name | startswith($prefix) | not));

# The revocation that concerns a name, or null.
def rule_for($name): first(.names[] | select(.name == $name)) // (if is_stranger($name) then .strangers else null end);

# $issued without what has expired or was revoked again.
def still_good($issued):
  . as $list | $issued | with_entries(.value as $it | select($it["end"] > now and ($list | rule_for($it.name).since) == $it.since));

def refuses($issued; $name; $credential):
  rule_for($name) as $rule | ($credential | ltrimstr(id_prefix)) as $digest
  | $rule and ($credential | startswith(id_prefix))
    and all($rule.accepted[]?; . != $digest) and (still_good($issued) | has($digest) | not);

# An entry of $issued for a certificate {digest, name, "end"}, if its name is refused and it came after that.
def admission($certificate; $requested_at):
  rule_for($certificate.name) as $rule
  | if $rule and $requested_at >= $rule.since then {($certificate.digest): ($certificate | del(.digest) + {since: $rule.since})} else {} end;

# The ConfigMap through which hosts share $issued has the text "SINCE END NAME" for each digest.
def shared_entries:
  .data // {} | with_entries(
    (.value | capture("^(?<since>[0-9]+) (?<expiry>[0-9]+) (?<name>.+)$")) as $it
    | .value = {name: $it.name, since: ($it.since | tonumber), "end": ($it.expiry | tonumber)});

# A merge patch for that ConfigMap, if it lacks entries or has expired ones.
def sharing_patch($issued):
  shared_entries as $shared
  | ($shared | with_entries(select(.value["end"] < now) | .value = null))
    + ($issued | with_entries(select(.key | in($shared) | not) | .value |= "\(.since) \(.["end"]) \(.name)"))
  | select(length > 0) | {data: .};

def chunks($size): range(0; length; $size) as $start | .[$start:$start + $size];

# An expression may have 100,000 characters, and a node's name 253.
def name_chunks: chunks(300);

# Every request pays for this, and one text is searched far faster than a list. No name has a line break.
def has_value($value): "\("\n\(join("\n"))\n" | tojson).contains('\\n' + \($value) + '\\n')";

def is_certificate:
  "\(id_key | tojson) in request.extra && request.extra[\(id_key | tojson)].exists(id, id.startsWith(\(id_prefix | tojson)))";

def is_none_of($digests):
  $digests | unique | map(id_prefix + .) | chunks(1000) | "!" + has_value("request.extra[\(id_key | tojson)][0]");

# The webhook denies whatever it is asked, and so does its failure.
def authorizer($name; $kubeconfig; $conditions): {
  type: "Webhook",
  name: $name,
  webhook: {
    connectionInfo: {type: "KubeConfigFile", kubeConfigFile: $kubeconfig},
    authorizedTTL: "1ms",
    unauthorizedTTL: "5m",
    timeout: "1s",
    failurePolicy: "Deny",
    subjectAccessReviewVersion: "v1",
    matchConditionSubjectAccessReviewVersion: "v1",
    matchConditions: ($conditions | map({expression: .}))
  }
};

# $probe is a name that only this version of the rules refuses.
def authorizers($issued; $kubeconfig; $probe):
  (still_good($issued) | to_entries | reduce .[] as $it ({}; .[$it.value.name] += [$it.key])) as $by_name
  | if .names == [] and (.strangers | not) then [] else
    [[{name: $probe}] + .names | name_chunks] | to_entries | map(.value as $names | authorizer("revoked-\(.key + 1)"; $kubeconfig;
      [($names | map(.name) | has_value("request.user")), is_certificate, is_none_of([$names[] | .accepted[]?, $by_name[.name][]?])]))
  end
  + [.strangers // empty | authorizer("unknown-after-recovery"; $kubeconfig; [
    is_certificate,
    (.knownPrefixes[] | "!request.user.startsWith(\(tojson))"),
    (.known | name_chunks | "!" + has_value("request.user")),
    is_none_of([$by_name[][]])
  ])];

def probe_review($probe): {
  apiVersion: "authorization.k8s.io/v1",
  kind: "SubjectAccessReview",
  spec: {user: $probe, extra: {(id_key): [id_prefix]}, nonResourceAttributes: {verb: "get", path: "/version"}}
};

# A CRL of these serial numbers, for `openssl asn1parse -genconf`. etcd reads them, and checks no signature.
def crl:
  "asn1 = SEQUENCE:crl",
  "[crl]", "list = SEQUENCE:list", "algorithm = SEQUENCE:algorithm", "signature = FORMAT:HEX,BITSTRING:00",
  "[algorithm]", "id = OID:ecdsa-with-SHA256",
  "[issuer]",
  "[list]", "version = INTEGER:1", "algorithm = SEQUENCE:algorithm", "issuer = SEQUENCE:issuer",
  "date = UTCTIME:000101000000Z", "entries = SEQUENCE:entries",
  "[entries]", (.[] | "serial\(.) = SEQUENCE:serial\(.)"),
  (.[] | "[serial\(.)]", "number = INTEGER:0x\(.)", "date = UTCTIME:000101000000Z");
