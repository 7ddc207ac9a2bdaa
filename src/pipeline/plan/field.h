/* Finds the columns of an executable's target, and maps each to an expression over the source. */
#ifndef HIERROLL_PIPELINE_PLAN_FIELD_H
#define HIERROLL_PIPELINE_PLAN_FIELD_H

#include "pipeline/plan/executable.h"

/* Finds the fields and the references, and maps the matching field. It comes before the others. */
extern void describe_fields(Executable *executable);

/* Maps each other field to the source's column of its name, if there is one that fits. */
extern void map_fields_by_name(Executable *executable);

/* Undoes that for the plain fields that are not among `kept`, a list of names. */
extern void unmap_other_fields(Executable *executable, const List *kept);

/* Maps a field as the user says. A NULL expression unmaps it. */
extern void map_field(Executable *executable, Field *field, const char *expression);

extern Scope *table_scope(Oid table);

/* Returns a list of SqlExpr for a key, whose parts may be written with or without parentheses. */
extern List *key_parts(const Scope *scope, const char *argument, const char *text);

/* Returns the names of the table's writable columns that an argument lists. */
extern List *argument_columns(Oid table, const char *argument, const char *text);

/* Is each of these columns NOT NULL? */
extern bool are_required(Oid table, const List *columns);

/* Can a value of the one type be copied to a column of the other, unasked? */
extern bool types_agree(Oid source, Oid target);

/* Returns the fields that an argument lists. */
extern List *target_columns(const Executable *executable, const char *argument, const char *text);

/* Returns the SQL of a value of that type, in a form that can be cast to the field's type. */
extern char *castable_value(const Field *field, Oid type, char *sql);

#endif
