# shellcheck shell=bash disable=SC2154  # the variables are the scenario's
export ANSIBLE_HOME=$scratch/ansible ANSIBLE_REMOTE_TMP=$scratch/ansible/remote
export ANSIBLE_LOCAL_TEMP=$scratch/ansible/local ANSIBLE_NOCOLOR=1 ANSIBLE_PIPELINING=1
export ANSIBLE_PYTHON_INTERPRETER=auto_silent LC_ALL=C.UTF-8
# shellcheck disable=SC2034  # and these are for it
dry_run=(--check --diff) previews_new_sources=true

# Runs a command line of ansible-playbook.
print_outcome() {
    if ! "$@" </dev/null >"$log" 2>&1; then
        echo failed
    elif grep -q ' changed=0 ' "$log"; then
        echo unchanged
    else
        echo changed
    fi
}

run_playbook() {
    print_outcome ansible-playbook --inventory localhost, --connection local "$@"
}

print_variables() {
    echo "{${sources:+"macroc_sources: '$sources',"}
        macroc_source_dir: '$source_dir', macroc_base: '$base', macroc_output: '$output',
        macroc_static_file: '$MACROC', macroc_program: '$program',
        macroc_options: [--fact, DETECTED_MEMORY=$memory],
        macroc_reconfig: $reconfig, macroc_reconfig_command: ['$scratch/reconfig']}"
}

deploy() {
    run_playbook "$project/samples/ansible/site.yml" --extra-vars "$(print_variables)" "$@"
}

deploy_as_in_the_manual() {
    local words
    read -ra words < <(extract_example docs/deployment.md 'ansible-playbook')
    echo 'node ansible_connection=local' >hosts
    print_outcome "${words[@]}" --extra-vars "$(print_variables)"
}

deploy_beside_a_failure() {
    echo '[{hosts: all, gather_facts: false, roles: [macroc], tasks: [fail: {}]}]' >failing.yml
    ANSIBLE_ROLES_PATH=$project/samples/ansible/roles run_playbook failing.yml \
        --extra-vars "$(print_variables)"
}

install_fragment() {
    printf '%b\n' "$2" >fragment
    PATH=${program%/*}:$PATH run_playbook "$project/samples/ansible/fragment.yml" --extra-vars \
        "{condor_config: '$base', fragment_path: '$1', fragment_source: '$PWD/fragment'}" "${@:3}"
}
