# One of three masters at fixed addresses. All three use this file.
join: [10.0.0.11:5701, 10.0.0.12:5701, 10.0.0.13:5701]
store: jdbc:postgresql://db.internal:5432/tenon?user=tenon   # the password goes in ~/.pgpass
masters: 3              # two must see each other to serve
interface: 10.0.*.*     # a private network, since the cluster port is not encrypted
# The port needs TENON_CLUSTER_SECRET in the environment of every node, or cluster-secret here.
http-host: 0.0.0.0      # needs TENON_TOKEN in the environment
root: [/srv/tenon]      # the same shared folder on every node
