# Both hooks need macroc on PATH, and no macroc.yaml. They check all the configuration that macroc
# discovers, or that macroc.yaml or `args` names, since a file's meaning depends on the others, and
# run for any commit, since one may only delete a file.
- id: macroc-lint
  name: macroc lint
  description: Find mistakes in HTCondor configuration
  entry: macroc lint
  language: system
  pass_filenames: false
  always_run: true
- id: macroc-fix
  name: macroc lint --fix
  description: Repair what can safely be repaired in HTCondor configuration, and report the rest
  entry: macroc lint --fix
  language: system
  pass_filenames: false
  always_run: true
