# For a tree that the daemons read as it is: one file, checked in its place before it is installed.
- name: Install one file of config.d
  hosts: all
  gather_facts: false
  vars:
    condor_config: /etc/condor/condor_config
    fragment_path: /etc/condor/config.d/50-limits.conf
    fragment_source: files/50-limits.conf
  tasks:
    - name: Install the fragment if the tree is good with it
      ansible.builtin.copy:
        src: "{{ fragment_source }}"
        dest: "{{ fragment_path }}"
        mode: "0644"
        validate: macroc compile --check --native {{ condor_config | quote }} %s --as {{ fragment_path | quote }}
