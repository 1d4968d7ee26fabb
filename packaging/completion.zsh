#compdef macroc
# Completion for zsh. `macroc --complete` knows the commands, options, rules and knobs.
local -a lines whole unfinished
local line entry ret=1
lines=("${(@f)$(${~${(Q)words[1]}} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

for line in "${(@)lines[2,-1]}"; do
    entry=${${line//:/\\:}/$'\t'/:}
    if [[ ${line%%$'\t'*} == *= ]]; then
        unfinished+=("$entry")
    else
        whole+=("$entry")
    fi
done
_describe -t words word whole -M 'm:{a-zA-Z}={A-Za-z}' -- unfinished -M 'm:{a-zA-Z}={A-Za-z}' -S '' && ret=0
if [[ $lines[1] == files ]]; then
    compset -P '*='
    _files && ret=0
fi
return ret
