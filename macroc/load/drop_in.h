/* drop_in.h - where in a base tree the inputs of a drop-in are read.
 *
 * They take the position of the output file, wherever the tree reads that. If it does not, they
 * replace an earlier drop-in, preferably one with the same sources. If there is none, they follow
 * the directories of LOCAL_CONFIG_DIR. When a better position turns up after the inputs have been
 * read, the tree is read once more. */
#ifndef MACROC_LOAD_DROP_IN_H
#define MACROC_LOAD_DROP_IN_H

#include "load/config.h"

/* In ascending order of preference. */
typedef enum {
    POSITION_DEFAULT,
    POSITION_OTHER_DROP_IN,
    POSITION_SAME_SOURCES,
    POSITION_OUTPUT,
} DropInPositionKind;

typedef struct {
    DropInPositionKind kind;
    Str path; /* on this machine; empty for POSITION_DEFAULT */
} DropInPosition;

/* The state of one attempt to read a base tree. */
typedef struct {
    DropInPosition position;
    bool is_retry;               /* `position` comes from the first attempt, and is final */
    bool needs_retry;            /* the inputs were read before `position` was found */
    bool has_read_inputs;        /* at least once */
    bool is_reading_inputs;      /* at this moment */
    bool changes_directory_list; /* the inputs changed the value of LOCAL_CONFIG_DIR */
} DropInState;

typedef struct Interpreter Interpreter;

/* Returns true if the output file is directly in `directory`, under any path to it. */
bool drop_in_is_in_directory(const Interpreter *interpreter, ResolvedPath directory);

/* If the base tree's file at `location` is the drop-in's position, reads the inputs instead of it
 * and returns true. Returns false for any other file, and if there is no base tree. */
bool drop_in_replace_file(Interpreter *interpreter, ResolvedPath location);

/* Reads the inputs at the current position. If the tree reads the drop-in repeatedly, only the
 * first pass is written, and a later pass that assigns anything else is an error. */
void drop_in_read_inputs(Interpreter *interpreter);

/* Adds an error if the inputs are the reason that `directory` is about to be read again. */
void drop_in_check_repeated_directory(Interpreter *interpreter, Str directory);

/* Returns the header line, with its newline, that identifies the sources of a drop-in. It has only
 * the last component of each input, so that a copy of the sources gives the same bytes. */
Str drop_in_format_sources(Arena *arena, const SourceOptions *options);

/* Returns that line of the drop-in `text`, or an empty string if its header has none. */
Str drop_in_find_sources(Str text);

/* Returns true if the AUTO_USE_ knob `name` enables a template that HTCondor does not have. A
 * drop-in leaves any other to the daemon, which applies it after the whole base tree. */
bool auto_use_is_addition(Config *config, Str name);

#endif
