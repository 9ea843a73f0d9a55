# One of three masters on EC2.
discovery: aws
aws-region: eu-west-1
aws-tag: tenon=master   # or aws-security-group; it must select the masters
aws-iam-role: true      # needs ec2:DescribeInstances; without it, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
store: jdbc:postgresql://db.internal:5432/tenon?user=tenon   # the password goes in ~/.pgpass
masters: 3              # two must see each other to serve
interface: 10.0.*.*     # a private network, since the cluster port is not encrypted
# The port needs TENON_CLUSTER_SECRET in the environment of every node, or cluster-secret here.
http-host: 0.0.0.0      # needs TENON_TOKEN in the environment
root: [/srv/tenon]      # the same shared folder on every node
