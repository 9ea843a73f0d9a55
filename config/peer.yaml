# The link to another party: tenon join --role ... --config config/peer.yaml
# For a cluster, put these lines in each master's file, with peer-listen: HOST:PORT.
peer-cert: /etc/tenon/party.crt
peer-key: /etc/tenon/party.key
# The partner's own certificate or CA. A public CA would let anyone in.
peer-ca: /etc/tenon/partner.crt
peer-token: replace-this-with-a-long-shared-secret
# With several partners, name each in place of those two, and give each join its --partner.
# partner-ca: {acme: /etc/tenon/acme.crt, bolt: /etc/tenon/bolt.crt}
# partner-token: {acme: one-long-secret, bolt: another}
