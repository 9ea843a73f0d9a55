# A worker, as an ECS task.
discovery: aws
aws-region: eu-west-1
aws-ecs-cluster: training
aws-ecs-service: tenon-master   # tasks in awsvpc network mode
aws-iam-role: true      # needs ecs:ListTasks and ecs:DescribeTasks
# It needs the masters' TENON_CLUSTER_SECRET in its environment, or cluster-secret here.
interface: 10.0.*.*
port: 5702              # fixed, for a firewall rule; nodes connect to each other both ways
root: [/srv/tenon]
