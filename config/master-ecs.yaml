# One of three masters, as an ECS service.
discovery: aws
aws-region: eu-west-1
aws-ecs-cluster: training
aws-ecs-service: tenon-master   # tasks in awsvpc network mode
aws-iam-role: true      # needs ecs:ListTasks and ecs:DescribeTasks
store: jdbc:postgresql://db.internal:5432/tenon?user=tenon   # the password goes in ~/.pgpass
masters: 3              # two must see each other to serve
interface: 10.0.*.*     # a private network, since the cluster port is not encrypted
# The port needs TENON_CLUSTER_SECRET in the environment of every node, or cluster-secret here.
http-host: 0.0.0.0      # needs TENON_TOKEN in the environment
root: [/srv/tenon]      # the same shared folder on every node
