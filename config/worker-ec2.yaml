# A worker on EC2.
discovery: aws
aws-region: eu-west-1
aws-tag: tenon=master   # or aws-security-group; it must select the masters
aws-iam-role: true      # needs ec2:DescribeInstances; without it, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
# It needs the masters' TENON_CLUSTER_SECRET in its environment, or cluster-secret here.
interface: 10.0.*.*
port: 5702              # fixed, for a firewall rule; nodes connect to each other both ways
root: [/srv/tenon]
