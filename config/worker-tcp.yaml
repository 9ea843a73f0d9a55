# A worker for masters at fixed addresses.
join: [10.0.0.11:5701, 10.0.0.12:5701, 10.0.0.13:5701]
# It needs the masters' TENON_CLUSTER_SECRET in its environment, or cluster-secret here.
interface: 10.0.*.*
port: 5702              # fixed, for a firewall rule; nodes connect to each other both ways
root: [/srv/tenon]
