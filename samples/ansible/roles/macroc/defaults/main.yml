# The site's sources: a directory on the control machine, as an absolute path.
macroc_sources: "{{ playbook_dir }}/site"

# Where they go on the host. Whatever else is in this directory is removed.
macroc_source_dir: /etc/macroc/site
macroc_source_mode: "0644"

# The packaged tree, and the drop-in that is added to it. With no base, the output is a whole
# configuration.
macroc_base: /etc/condor/condor_config
macroc_output: /etc/condor/config.d/99-macroc.conf

# Additional arguments for `macroc compile`, such as [--probe, gpu, --strict].
macroc_options: []

# If this names a file from `make static` on the control machine, it is copied to macroc_program.
macroc_static_file: ""
macroc_program: "{{ '/usr/local/bin/macroc' if macroc_static_file else 'macroc' }}"

# Whether to tell the daemons when the output has changed, and how.
macroc_reconfig: true
macroc_reconfig_command: [condor_reconfig]
