/* interpreter.h - executes statements into an AssignmentTable. Private to load/. After an error,
 * execution continues with the next statement. */
#ifndef MACROC_LOAD_INTERPRETER_H
#define MACROC_LOAD_INTERPRETER_H

#include "load/drop_in.h"
#include "load/load_query.h"
#include "symbols/symbol.h"

typedef struct Interpreter {
    Config *config;
    AssignmentTable *table;
    SourceManager *source_manager;
    Arena *arena;
    unsigned depth;           /* of includes and templates */
    bool is_unwinding;        /* the depth limit was exceeded: returning to the outermost source */
    bool is_lenient;          /* in an AUTO_USE_ template, whose errors HTCondor only prints */
    bool has_failed;          /* an error has ended the AUTO_USE_ template */
    bool expanded_private;    /* the last interpreter_expand_text() result is private */
    bool has_embedded_input;  /* an input is a YAML file that contains configuration */
    size_t first_table_index; /* the predicted matching index in the first table */
    uint32_t template_branch_count; /* of the lowered templates executed so far */

    DropInState drop_in;
} Interpreter;

constexpr int MAX_NESTED_SOURCES = 20;

/* Executes the statements of `origin.file`, after adding `origin` to the table. */
void interpreter_run_file(Interpreter *interpreter, Origin origin);

/* Executes the `include` in `statement`, whose enclosing origin is `origin`. */
void interpreter_run_include(Interpreter *interpreter, const Statement *statement,
                             const Origin *origin);

/* Executes the `use` in `statement`, whose enclosing origin is `origin`. */
void interpreter_run_use(Interpreter *interpreter, const Statement *statement,
                         const Origin *origin);

/* Executes the template `category`:`name` with `arguments`. Returns false if it does not exist. */
bool interpreter_run_template(Interpreter *interpreter, Str category, Str name, Str arguments,
                              Origin origin);

/* Why a file or a command is read, and what happens if it cannot be. */
typedef struct {
    Origin origin;
    Span span;
    Str written_path; /* the path as written, for messages */
    bool is_optional;
} IncludeRequest;

/* Reads and executes the file at `location`, or reports why it cannot be read. */
void interpreter_run_path(Interpreter *interpreter, ResolvedPath location, IncludeRequest request);

/* Handles the YAML input `file`, and reports an error if only lint could read it. Returns false if
 * the caller must execute it as configuration. */
[[nodiscard]] bool interpreter_skip_yaml_input(Interpreter *interpreter, const ConfigFile *file);

/* Executes the sources of `tree`, which come from inside a YAML input. */
void interpreter_run_embedded_tree(Interpreter *interpreter, const ConfigFiles *tree);

/* How HTCondor treats a command with a non-zero exit status. */
typedef enum {
    STATUS_IS_IGNORED,      /* it still reads the output */
    STATUS_DISCARDS_OUTPUT, /* an error, unless the command is optional */
    STATUS_IS_FATAL,
} ExitStatusPolicy;

/* Executes the recorded or actual output of `command_line`, or reports why there is none. */
void interpreter_run_command(Interpreter *interpreter, Str command_line, IncludeRequest request,
                             ExitStatusPolicy policy);

/* Reports an error at `span` and returns false if one more source would exceed the depth limit. */
[[nodiscard]] bool interpreter_check_depth(Interpreter *interpreter, Span span);

/* Reports that `path`, from `request`, may not be opened. For lint this is a warning, unless the
 * path is or is in a LOCAL_CONFIG_DIR, which contains the site's own settings. */
void interpreter_report_unmapped(Interpreter *interpreter, Str path, const IncludeRequest *request);

/* Adds a finding for `rule` to the table, and returns it. */
Finding *interpreter_report_error(Interpreter *interpreter, const char *rule, Span span,
                                  const char *format, ...) PRINTF_LIKE(4);

/* Stores the result of `query` in `text`. If it is unknown or failed, reports that and returns
 * false. `purpose` names the use of the text in the message. */
[[nodiscard]] bool interpreter_expand_text(Interpreter *interpreter, LoadQuery query,
                                           const char *purpose, Str *text);

/* Reports that `result` is unknown or failed. `purpose` names its use in the message. */
void interpreter_report_query_failure(Interpreter *interpreter, const QueryResult *result,
                                      Span span, const char *purpose);

/* Returns the span of the value of `statement`, or of the whole statement if the value is empty. */
static inline Span statement_get_full_value_span(const Statement *statement)
{
    return statement->value.len ? statement_get_value_span(statement, 0, statement->value.len)
                                : statement->span;
}

#endif
