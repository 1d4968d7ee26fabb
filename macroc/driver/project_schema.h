/* project_schema.h - the JSON Schema of macroc.yaml, generated from the option table. */
#ifndef MACROC_DRIVER_PROJECT_SCHEMA_H
#define MACROC_DRIVER_PROJECT_SCHEMA_H

#include "base/buf.h"

/* Appends the schema (draft 7) to `out`. */
void project_write_schema(Buf *out);

#endif
