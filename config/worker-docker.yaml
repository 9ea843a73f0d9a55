# A worker in a container, or behind NAT. A master takes public-address too.
join: [10.0.0.11:5701, 10.0.0.12:5701, 10.0.0.13:5701]
# It needs the masters' TENON_CLUSTER_SECRET in its environment, or cluster-secret here.
interface: eth0         # inside the container
port: 5702
public-address: 10.0.0.21:15702   # the host and published port that lead to it
root: [/srv/tenon]
