inputs: condor_config
map: {/etc/condor: .}
pool: pool.yaml
ignore: needs-compile # the daemons get only compiled files
