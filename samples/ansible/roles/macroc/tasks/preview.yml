# Check mode has not installed the new sources, so they are compiled from a temporary copy.
- name: Make a temporary directory
  ansible.builtin.tempfile:
    state: directory
    prefix: macroc.
  register: macroc_stage
  check_mode: false
  changed_when: false

- name: Compile a copy of the sources
  check_mode: false
  diff: false
  vars:
    macroc_staged_dir: "{{ macroc_stage.path }}/site"
    macroc_staged_program: "{{ macroc_stage.path ~ '/macroc' if macroc_static_file else macroc_program }}"
  block:
    - name: Copy the sources there
      ansible.builtin.copy:
        src: "{{ macroc_sources }}/"
        dest: "{{ macroc_staged_dir }}/"
        mode: "{{ macroc_source_mode }}"
      changed_when: false

    - name: Copy macroc there
      ansible.builtin.copy:
        src: "{{ macroc_static_file }}"
        dest: "{{ macroc_staged_program }}"
        mode: "0700"
      changed_when: false
      when: macroc_static_file | length > 0

    - name: Compile, and write nothing
      ansible.builtin.command:
        argv: >-
          {{ [macroc_staged_program] + macroc_compile_words
             + ['--check', '--map', macroc_source_dir ~ '=' ~ macroc_staged_dir, macroc_staged_dir] }}
        chdir: "{{ macroc_staged_dir }}"
      register: macroc_previewed
      changed_when: macroc_previewed.rc == 3
      failed_when: macroc_previewed.rc not in [0, 3]
  always:
    - name: Remove the temporary directory
      ansible.builtin.file:
        path: "{{ macroc_stage.path }}"
        state: absent
      changed_when: false
