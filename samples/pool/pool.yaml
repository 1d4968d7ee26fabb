defaults: {OPSYS: LINUX, SITE_ROLE: worker}
hosts:
  cm.example.org: {DETECTED_CPUS: 4, DETECTED_MEMORY: 7812, SITE_ROLE: manager}
  submit.example.org: {DETECTED_CPUS: 16, DETECTED_MEMORY: 64120, SITE_ROLE: submit}
  node[01-08].example.org: {DETECTED_CPUS: 16, DETECTED_MEMORY: 15568}
  big[1-2].example.org: {DETECTED_CPUS: 64, DETECTED_MEMORY: 257410, HAS_SCRATCH: true}
