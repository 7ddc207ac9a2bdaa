/*
 * A dataflow or recipe declares few types. This finds the fields that it uses as numbers or dates.
 * That gives a missing column its type, and says how to read a text column.
 */
#ifndef HIERROLL_DEFINITION_BIND_GUESS_H
#define HIERROLL_DEFINITION_BIND_GUESS_H

#include "definition/bind/trace.h"

/* The type of a field that the document leaves open, by its column alone. */
extern ValueType undeclared_type(const char *field, const char *default_text, Oid column_type);

/* These are for trace.c. The last carries each use of a field back to its columns. */
extern void guess_from_column(Trace *trace);
extern void guess_from_source_field(Trace *trace, const SourceField *field);
extern void guess_date(Trace *trace);
extern void guess_types(Traces *traces, const Graph *graph);

/* The type that a table's field should have if it has no column; VALUE_UNKNOWN if nothing tells. */
extern ValueType likely_type(const Trace *trace);

/* The type that a field's text column is converted to; VALUE_UNKNOWN leaves it as it is. */
extern ValueType type_of_text(const Trace *trace);

#endif
