# A worker for masters at fixed addresses.
join: [10.0.0.11:5701, 10.0.0.12:5701, 10.0.0.13:5701]
interface: 10.0.*.*
port: 5702              # fixed, for a firewall rule; nodes connect to each other both ways
root: [/srv/tenon]
