# shellcheck shell=bash
# Completion for bash. `macroc --complete` knows the commands, options, rules and knobs.
_macroc() {
    local words lines line typed=${COMP_LINE:0:COMP_POINT}
    # COMP_WORDS is cut at = and : too. The dot keeps an empty last word.
    # shellcheck disable=SC2162  # a backslash does escape a space here
    IFS=$' \t' read -a words <<<"$typed."
    typed=${words[${#words[@]} - 1]%.}
    words[${#words[@]} - 1]=$typed
    mapfile -t lines < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

    # bash replaces only the end of the word, which it passes as $2.
    local fixed_prefix=${typed%"$2"}
    COMPREPLY=()
    for line in "${lines[@]:1}"; do
        line=${line%%$'\t'*}
        COMPREPLY+=("${line#"$fixed_prefix"}")
    done
    [[ ${lines[0]-} != files ]] || compopt -o default
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -F _macroc macroc
