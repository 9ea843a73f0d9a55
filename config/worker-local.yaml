# A worker beside that master:  tenon worker --config config/worker-local.yaml
# Every key is a flag of `tenon worker --help`, and a flag wins over the file.
join: [127.0.0.1:5701]
name: local-1           # a lasting name keeps it disabled through a restart
slots: 2
label: [ssd]            # a job with --worker-label ssd runs only on such workers
grace: 20s              # after SIGTERM, tasks get this long before they are handed back
root: [.]
# What `tenon exec NAME` may run here; the default is nothing. See docs/exec.md.
# command:
#   - check=gzip -t {}
# devices: [0, 1]       # each is lent to one command at a time, in CUDA_VISIBLE_DEVICES
