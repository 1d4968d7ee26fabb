# shellcheck shell=bash
# For tests that are scripts: a scratch directory, named steps, and assertions. A command that fails
# ends the script, and shows the file $log.
set -Eeuo pipefail
project=$PWD
scratch=$(mktemp -d)
log=$scratch/log
: >"$log"
trap '[ $? -eq 0 ] || tail -n 100 "$log" >&2; rm -rf --one-file-system "$scratch"' EXIT
trap 'fail_test "line $LINENO: $BASH_COMMAND"' ERR
export project

log_step() {
    echo "${0#"$project"/}: $*"
}

fail_test() {
    echo "FAILED: $*" >&2
    exit 1
}

# Prints the example of page $1 that contains $2. tests/docs/test_examples.c lists these calls.
extract_example() {
    awk -v marker="$2" '/^(```|\.Bd -literal|\.Ed$)/ {
            if (inside && index(block, marker)) { printf "%s", block; found++ }
            inside = !inside; block = ""; next
        }
        { block = block $0 "\n" }
        END { exit found != 1 }' "$project/$1"
}

assert_equal() {
    [ "$1" = "$2" ] || fail_test "line ${BASH_LINENO[0]}: expected '$2', actual '$1'"
}

# In these assertions, $1 is a fixed string and $2 is a file.
assert_contains() {
    grep -qF -- "$1" "$2" || fail_test "line ${BASH_LINENO[0]}: $2 does not contain '$1'"
}

assert_not_contains() {
    if [ ! -f "$2" ] || grep -qF -- "$1" "$2"; then
        fail_test "line ${BASH_LINENO[0]}: $2 is missing, or has '$1'"
    fi
}
