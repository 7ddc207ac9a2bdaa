/* Finds an extension type's operators and functions where its schema is off the search_path. */
#ifndef HIERROLL_ARGUMENT_TYPE_SCHEMA_H
#define HIERROLL_ARGUMENT_TYPE_SCHEMA_H

#include "argument/argument.h"

/*
 * Analyzes "SELECT *sql FROM scope" as if the schemas of its operands' types ended the search_path.
 * If that matters, *sql is replaced by SQL that means the same under the real path.
 */
extern Query *analyze_with_type_schemas(const Scope *scope, const char **sql);

#endif
