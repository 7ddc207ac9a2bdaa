/* The types that formulas compute with, and their text forms, which no session setting changes. */
#ifndef HIERROLL_FORMULA_VALUE_H
#define HIERROLL_FORMULA_VALUE_H

#include "nodes/pg_list.h"

#include "pg/compat.h"

typedef enum ValueType
{
	VALUE_UNKNOWN,	/* a bare NULL */
	VALUE_TEXT,		/* text */
	VALUE_NUMBER,	/* numeric */
	VALUE_BOOLEAN,	/* boolean */
	VALUE_DATE,		/* date */
	VALUE_DATETIME, /* timestamptz; its calendar is UTC's */
	VALUE_MULTI,	/* text[] */
} ValueType;

static inline bool
value_is_date(ValueType type)
{
	return type == VALUE_DATE || type == VALUE_DATETIME;
}

/* For messages: "text", "number", "date-time". */
extern const char *value_type_name(ValueType type);
extern Oid value_type_oid(ValueType type);

/*
 * Reads a value as users write it: 1.5, true, 2024-03-01, 01-03-2024, 2024-03-01T10:00:00.000Z,
 * "a, b". A blank is NULL unless the type is text. An error names the place, such as `variable
 * "Start"`.
 */
extern Datum value_from_text(const char *text, ValueType type, const char *place, bool *isnull);

/* The same, returning false in place of an error. A blank is not a number, date or boolean. */
extern bool value_try_text(const char *text, ValueType type, Datum *value);

/* Reports text that is no value of the type. `where` is a phrase such as `in node "Totals"`. */
extern NORETURN void value_error(const char *text, ValueType type, const char *where);
extern const char *value_hint(ValueType type);

/* The strings between the separators: at least one. */
extern List *value_split(const char *text, char separator);

/* The strings of a comma-separated list, trimmed; none if it is blank. */
extern List *value_split_list(const char *text);

#endif
