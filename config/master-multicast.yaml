# One of three masters that find each other on the local network.
discovery: multicast
cluster: tenon-lab      # nodes of other clusters on the network are ignored
multicast-group: 224.2.2.3
multicast-port: 54327
multicast-trusted: [10.0.*.*]   # only these senders count
store: jdbc:postgresql://db.internal:5432/tenon?user=tenon   # the password goes in ~/.pgpass
masters: 3              # two must see each other to serve
interface: 10.0.*.*     # a private network, since the cluster port is not encrypted
# The port needs TENON_CLUSTER_SECRET in the environment of every node, or cluster-secret here.
http-host: 0.0.0.0      # needs TENON_TOKEN in the environment
root: [/srv/tenon]      # the same shared folder on every node
