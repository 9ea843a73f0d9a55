# A worker that finds its masters on the local network.
discovery: multicast
cluster: tenon-lab      # nodes of other clusters on the network are ignored
multicast-group: 224.2.2.3
multicast-port: 54327
multicast-trusted: [10.0.*.*]   # only these senders count
# It needs the masters' TENON_CLUSTER_SECRET in its environment, or cluster-secret here.
interface: 10.0.*.*
port: 5702              # fixed, for a firewall rule; nodes connect to each other both ways
root: [/srv/tenon]
