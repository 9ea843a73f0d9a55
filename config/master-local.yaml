# One master on this machine alone:  tenon master --config config/master-local.yaml
# Every key is a flag of `tenon master --help`, and a flag wins over the file.
data-dir: tracker       # the SQLite database; relative paths start at the working folder
port: 5701              # workers and Java clients connect here
http-port: 8080
root: [.]               # the folders that jobs may read and write
keep-jobs: 30d
