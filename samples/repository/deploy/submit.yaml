apiVersion: v1
kind: ConfigMap
metadata:
  name: submit
data:
  20-submit.conf: |
    use ROLE : Submit
    CONDOR_HOST = cm.example.org
    MAX_JOBS_RUNING = 2000
