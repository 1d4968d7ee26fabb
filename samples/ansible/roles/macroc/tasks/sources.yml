# A directory that is missing would otherwise look like one from which every source was removed.
- name: Check that the sources exist
  ansible.builtin.assert:
    that: macroc_sources is abs and macroc_sources is directory
    fail_msg: macroc_sources must be the absolute path of a directory, not {{ macroc_sources }}
    quiet: true

- name: Check that their directory on the host is for them alone
  ansible.builtin.assert:
    that:
      - macroc_source_dir is abs
      - not macroc_output.startswith(macroc_source_dir.rstrip('/') ~ '/')
    fail_msg: macroc_source_dir is emptied, so it must be an absolute path that does not hold the output
    quiet: true

- name: List the sources
  ansible.builtin.find:
    paths: ["{{ macroc_sources }}"]
    file_type: any
    recurse: true
    hidden: true
    follow: true
  delegate_to: localhost
  become: false
  register: macroc_expected

- name: List what the host has
  ansible.builtin.find:
    paths: ["{{ macroc_source_dir }}"]
    file_type: any
    recurse: true
    hidden: true
  register: macroc_present

# A file that has become a directory, or the reverse, has to go too.
- name: Remove what is no longer a source
  ansible.builtin.file:
    path: "{{ macroc_source_dir }}/{{ item }}"
    state: absent
  loop: "{{ (macroc_old_files + macroc_old_directories) | sort(reverse=true) }}"
  vars:
    macroc_old_files: >-
      {{ macroc_present.files | rejectattr('isdir') | map(attribute='path') | map('relpath', macroc_source_dir)
         | difference(macroc_expected.files | rejectattr('isdir') | map(attribute='path') | map('relpath', macroc_sources)) }}
    macroc_old_directories: >-
      {{ macroc_present.files | selectattr('isdir') | map(attribute='path') | map('relpath', macroc_source_dir)
         | difference(macroc_expected.files | rejectattr('isreg') | map(attribute='path') | map('relpath', macroc_sources)) }}

- name: Make the directory for the sources
  ansible.builtin.file:
    path: "{{ macroc_source_dir }}"
    state: directory
    mode: "0755"

- name: Copy the sources
  ansible.builtin.copy:
    src: "{{ macroc_sources }}/"
    dest: "{{ macroc_source_dir }}/"
    mode: "{{ macroc_source_mode }}"
    directory_mode: "0755"
