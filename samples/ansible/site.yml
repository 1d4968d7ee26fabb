# ansible-playbook --inventory HOSTS --become site.yml
- name: Deploy the HTCondor configuration in site/
  hosts: all
  gather_facts: false
  roles:
    - macroc
