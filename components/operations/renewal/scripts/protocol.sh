# shellcheck disable=SC2034 # The scripts that source this read them.
# What workers and control-plane hosts agree on. A kubelet needs no role for any of it.
requests=/apis/certificates.k8s.io/v1/certificatesigningrequests
signer=keelson.io/renewal
# On a request: the certificate that it is to replace.
held_annotation=keelson.io/certificate
# On a Node: the name of the last request that its host is done with.
done_annotation=keelson.io/renewal-done
