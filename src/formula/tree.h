/* The inside of a formula, for the parsers that build it and the translator that reads it. */
#ifndef HIERROLL_FORMULA_TREE_H
#define HIERROLL_FORMULA_TREE_H

#include "formula/dialect.h"
#include "pg/compat.h"

typedef struct Origin
{
	Dialect dialect;
	const char *text; /* NULL for a formula that was put together, not parsed */
	const char *place;
} Origin;

typedef struct Position
{
	const Origin *origin;
	int character; /* from 1; 0 is none */
} Position;

static inline const DialectTraits *
traits_at(Position at)
{
	return dialect_traits(at.origin->dialect);
}

typedef enum FormulaKind
{
	FORMULA_CONSTANT, /* `text` is NULL for NULL */
	FORMULA_FIELD,
	FORMULA_VARIABLE,
	FORMULA_CALL,		 /* of a function or operator */
	FORMULA_LIST,		 /* on the right of "in" */
	FORMULA_RANGE,		 /* of dates: its start and the moment after it; either may be NULL */
	FORMULA_UNSUPPORTED, /* `text` says what */
} FormulaKind;

struct Formula
{
	FormulaKind kind;
	Position at;
	const char *text;
	ValueType type;	  /* of a constant, or what the document declares of a field */
	bool may_be_text; /* a quoted name, if no field has it; or a range, beside what is no date */
	const struct Function *function; /* of a call: its first overload */
	List *arguments;
	int depth;
	int64 size; /* counts a shared branch each time */
};

extern Position position_at_place(Dialect dialect, const char *place);

/* "at position 3 of" or "in", then the place. */
extern char *position_phrase(Position at);

extern NORETURN void formula_error(Position at, int sqlstate, const char *problem,
								   const char *hint);
extern void check_formula_depth(Position at, int depth);
extern void check_formula_size(Position at, int64 bytes);
extern void check_formula_names(Position at, int count);

extern Formula *make_formula(FormulaKind kind, Position at, const char *text, List *arguments);
extern Formula *make_constant(Position at, ValueType type, const char *text);
extern Formula *make_integer(Position at, int value);

/* Checks the number of arguments. */
extern Formula *make_call(Position at, const char *name, List *arguments);

/* Whether a quoted name is one that Salesforce gives no field, such as "-". No table needs it. */
extern bool is_likely_text(const Formula *field);

/* The opposite of a test, true where that is NULL. */
extern Formula *make_unless(Position at, Formula *test);

extern Formula *parse_compact_filter(const Origin *origin);

/* The range for a SOQL literal such as LAST_N_DAYS:30, or NULL if the word is none. */
extern Formula *soql_date_range(Position at, const char *word);

/* The range for SAQL's ["1 year ago".."current day"]; an open end is NULL. */
extern Formula *saql_date_range(Position at, const Formula *first, const Formula *last);

/* The range for SAQL's dateRange([y, m, d], [y, m, d]). */
extern Formula *saql_fixed_range(Position at, List *arguments);

#endif
