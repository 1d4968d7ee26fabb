- name: Install the sources
  ansible.builtin.import_tasks: sources.yml

- name: Install macroc
  ansible.builtin.copy:
    src: "{{ macroc_static_file }}"
    dest: "{{ macroc_program }}"
    mode: "0755"
  when: macroc_static_file | length > 0

# On every run: the host's facts may have changed, and a broken source must keep failing.
- name: Compile
  ansible.builtin.command:
    argv: "{{ [macroc_program] + macroc_compile_words + [macroc_source_dir] }}"
    chdir: "{{ macroc_source_dir }}"
  register: macroc_compiled
  changed_when: macroc_compiled.stdout_lines | select('match', 'changed:') | list | length > 0
  when: not ansible_check_mode

# Not a handler: the marker outlasts a failure, after which the next run sees no change.
- name: Reconfigure HTCondor after a change
  when: macroc_reconfig | bool
  vars:
    macroc_reconfig_marker: "{{ macroc_source_dir.rstrip('/') }}.reconfig-pending"
  block:
    - name: Create the marker of a pending reconfig
      ansible.builtin.file:
        path: "{{ macroc_reconfig_marker }}"
        state: touch
        mode: "0644"
      when: macroc_compiled is changed

    - name: Run the reconfig command, and remove the marker
      ansible.builtin.command:
        argv: "{{ ['sh', '-c', '\"$@\" && rm \"$0\"', macroc_reconfig_marker] + macroc_reconfig_command }}"
        removes: "{{ macroc_reconfig_marker }}"

- name: Tell what compiling would do
  ansible.builtin.include_tasks: preview.yml
  when: ansible_check_mode

- name: Show macroc's warnings and differences
  ansible.builtin.debug:
    msg: "{{ macroc_lines }}"
  vars:
    macroc_result: "{{ macroc_previewed if ansible_check_mode else macroc_compiled }}"
    macroc_lines: "{{ macroc_result.stderr_lines + macroc_result.stdout_lines[:-1] }}"
  when: macroc_lines | length > 0
