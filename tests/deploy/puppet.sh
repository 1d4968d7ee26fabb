# shellcheck shell=bash disable=SC2154  # the variables are the scenario's
# shellcheck disable=SC2034  # and these are for it
dry_run=(--noop) previews_new_sources=false

# Runs a command line of `puppet apply`. Its facts are stored ones, as facter would look for a
# cloud's metadata.
print_outcome() {
    local status=0 directory directories=()
    for directory in confdir codedir vardir logdir rundir publicdir ssldir clientyamldir; do
        directories+=("--$directory" "$scratch/puppet/$directory")
    done
    mkdir -p "$scratch/puppet/clientyamldir/facts"
    echo '!ruby/object:Puppet::Node::Facts {name: node, values: {}}' \
        >"$scratch/puppet/clientyamldir/facts/node.yaml"
    "$@" --detailed-exitcodes --color false "${directories[@]}" --certname node \
        --facts_terminus yaml \
        --hiera_config "$scratch/hiera.yaml" >"$log" 2>&1 || status=$?
    if [ $status -ne 0 ] && [ $status -ne 2 ]; then
        echo failed
    elif [ $status -eq 2 ] || grep -q '(noop)' "$log"; then
        echo changed
    else
        echo unchanged
    fi
}

apply_manifest() {
    print_outcome puppet apply --modulepath "$project/samples/puppet" --execute "$@"
}

write_parameters() {
    echo \
      '{version: 5, hierarchy: [{name: all, datadir: ., data_hash: yaml_data, path: data.yaml}]}' \
        >"$scratch/hiera.yaml"
    echo "{${sources:+"'macroc::sources': '$sources',"}
        'macroc::source_dir': '$source_dir', 'macroc::base': '$base', 'macroc::output': '$output',
        'macroc::static_file': '$MACROC', 'macroc::program': '$program',
        'macroc::options': ['--fact', 'DETECTED_MEMORY=$memory'], 'macroc::reconfig': $reconfig,
        'macroc::reconfig_command': ['$scratch/reconfig']}" >"$scratch/data.yaml"
}

deploy() {
    write_parameters
    apply_manifest 'include macroc' "$@"
}

deploy_as_in_the_manual() {
    write_parameters
    eval "print_outcome $(extract_example docs/deployment.md 'puppet apply')"
}

deploy_beside_a_failure() {
    write_parameters
    apply_manifest "include macroc exec { '/bin/false': }"
}

install_fragment() {
    apply_manifest "macroc::fragment { '$1':
        content => \"$2\n\", condor_config => '$base', program => '$program' }" "${@:3}"
}
