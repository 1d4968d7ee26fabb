# Collects the DEFINE_RULE and DEFINE_DIAGNOSTIC rows of the input files, the first of which is
# rule_text.h, and prints the C source of the registry and of the hook dispatchers. The output has
# only code and direct calls, so it needs no relocations, writable data or initialization.

# Inserts `text` into the list `list`, which is sorted by `key`.
function insert_sorted(list, key, text,    i) {
    for (i = ++sizes[list]; i > 1 && keys[list, i - 1] > key; i--) {
        keys[list, i] = keys[list, i - 1]
        texts[list, i] = texts[list, i - 1]
    }
    keys[list, i] = key
    texts[list, i] = text
}

function report_error(message) {
    print FILENAME ":" FNR ": " message >"/dev/stderr"
    has_failed = 1
    exit 1
}

# `hook` is a hook macro with its arguments, without whitespace.
function add_hook(hook,    parts, part_count, name, list, condition, call) {
    part_count = split(hook, parts, /[(),]/)
    name = parts[part_count - 1]
    list = parts[1] ~ /_VALUE$/ ? "ON_VALUE" : parts[1]
    if (!(list in calls) || parts[2] !~ /^[0-9]+$/)
        report_error("invalid hook " hook ": expected a macro of hooks.h and an integer order")
    condition = "traits & (" parts[3] ")"
    if (parts[1] != list)
        condition = condition " && prepare_lint_value(lint, lint_value)"
    call = sprintf(calls[parts[1]], name)
    if (list != "ON_CONFIG")
        call = "if (" condition ")\n        " call
    insert_sorted(list, sprintf("%09d %s", parts[2], name), call)
    print "void " hook ";"
}

# `row` is a whole row, without whitespace and string literals.
function add_row(row,    fields) {
    split(row, fields, /[(),]/)
    if (fields[1] == "DEFINE_DIAGNOSTIC") {
        fields[2] = "DIAGNOSTIC_" fields[2]
        insert_sorted("rows", "z" fields[2], fields[2])
    } else if ((("FAMILY_" fields[3]) in family_indexes) && fields[4] ~ /^[0-9]+$/) {
        fields[2] = "RULE_" fields[2]
        insert_sorted("rows", sprintf("%03d %09d %s", family_indexes["FAMILY_" fields[3]],
                                      fields[4], fields[2]), fields[2])
        rule_count++
    } else {
        report_error("invalid rule " fields[2] ": expected a family and an integer position")
    }
    print "extern const char " fields[2] "[];"
    while (match(row, /,ON_[A-Z_]+\([^()]*\)/)) {
        fields[1] = substr(row, RSTART + 1, RLENGTH - 1)
        row = substr(row, RSTART + RLENGTH)
        add_hook(fields[1])
    }
}

function print_dispatcher(list, signature,    i) {
    print "\nvoid " signature "\n{"
    for (i = 1; i <= sizes[list]; i++)
        print "    " texts[list, i] ";"
    print "}"
}

BEGIN {
    calls["ON_STATEMENT"] = "%s(lint, file, statement)"
    calls["ON_SYMBOL"] = "%s(lint, symbol)"
    calls["ON_VALUE"] = calls["ON_PREPARED_VALUE"] = "%s(lint, lint_value)"
    calls["ON_MEMOIZED_VALUE"] = "run_memoized_check(lint, lint_value, %s)"
    calls["ON_CONFIG"] = "run_task(lint, (CheckTask){.check_config = %s})"
    print "#include \"lint/hooks.h\"\n"
}

/^#define FAMILY_/ { family_indexes[$2] = ++family_count }

/^DEFINE_(RULE|DIAGNOSTIC)\(/ || pending_row != "" {
    gsub(/"([^"\\]|\\.)*"|[ \t\r]/, "")
    pending_row = pending_row $0
    if (/\);$/) {
        add_row(pending_row)
        pending_row = ""
    }
}

END {
    if (has_failed)
        exit 1
    print "\nsize_t rule_get_count(void)\n{\n    return " rule_count ";\n}"
    print "\nsize_t registry_get_count(void)\n{\n    return " sizes["rows"] ";\n}"
    print "\nRuleId registry_get_row(size_t index)\n{\n    switch (index) {"
    for (i = 1; i <= sizes["rows"]; i++)
        print "    case " i - 1 ":\n        return " texts["rows", i] ";"
    print "    default:\n        return nullptr;\n    }\n}"
    print_dispatcher("ON_STATEMENT", "run_statement_hooks(Lint *lint, const ConfigFile *file, " \
                     "const Statement *statement, unsigned traits)")
    print_dispatcher("ON_SYMBOL", "run_symbol_hooks(Lint *lint, Symbol *symbol, unsigned traits)")
    print_dispatcher("ON_VALUE", "run_value_hooks(Lint *lint, LintValue *lint_value, unsigned traits)")
    print_dispatcher("ON_CONFIG", "run_config_hooks(Lint *lint, void (*run_task)(Lint *, CheckTask))")
}
