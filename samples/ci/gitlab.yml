# For .gitlab-ci.yml of a repository with HTCondor configuration. It needs no macroc.yaml.
# Set the CI/CD variables MACROC_URL (to clone) and MACROC_REF (a tag or a branch).
macroc-lint:
  image: gcc:16
  before_script:
    - git clone --depth 1 --branch "$MACROC_REF" "$MACROC_URL" /tmp/macroc
    - make -C /tmp/macroc -j"$(nproc)" deps all
    - export PATH="/tmp/macroc/build:$PATH"
  script:
    # A run that stops early writes no report. The second shows the errors, and fails the job.
    - macroc lint --format gitlab >code-quality.json || test -s code-quality.json || rm code-quality.json
    - macroc lint --color always
  artifacts:
    reports:
      codequality: code-quality.json
