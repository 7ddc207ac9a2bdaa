/*
 * One tree for every expression language that a definition holds. Building and inspecting a tree
 * needs no tables; translate.h turns it into SQL.
 *
 * A `place` says where in the document the formula stands, as in `field "Net" of node "Totals"`.
 * Every error quotes it, with the position in the formula.
 */
#ifndef HIERROLL_FORMULA_FORMULA_H
#define HIERROLL_FORMULA_FORMULA_H

#include "nodes/pg_list.h"

#include "formula/value.h"

#define FORMULA_MAX_BYTES (1024 * 1024)
#define FORMULA_MAX_DEPTH 500
#define FORMULA_MAX_NAMES 10000 /* different fields, variables or criteria */

typedef enum Dialect
{
	DIALECT_DPE,	  /* IF({Amount} > {$Limit}, "a", "b") */
	DIALECT_SAQL,	  /* case when 'Amount' > 5 then "a" end */
	DIALECT_SOQL,	  /* Type = 'a' AND CreatedDate >= LAST_N_DAYS:30 */
	DIALECT_COMPACT,  /* Type:EQ:a|b,Amount:R:1:5 */
	DIALECT_NUMBERED, /* 1 AND (2 OR 3); see formula_parse_numbered */
	DIALECT_RECIPE,	  /* case when "Owner.Name" = 'a' then Amount end */
} Dialect;

typedef struct Formula Formula;
struct DateUnit;

extern Formula *formula_parse(Dialect dialect, const char *text, const char *place);

/* `numbers` is an integer list beside `criteria`. A NULL or blank condition joins all by AND. */
extern Formula *formula_parse_numbered(const char *condition, List *criteria, List *numbers,
									   const char *place);

extern Formula *formula_field(const char *name, const char *place);
extern Formula *formula_variable(const char *name, const char *place);

/* NULL text gives NULL. Like any text constant, it is read as a number or date where one is due. */
extern Formula *formula_text(const char *text, const char *place);

/* These make parts that convert by the dialect's rules. A list goes on the right of "in". */
extern Formula *formula_field_in(Dialect dialect, const char *name, ValueType declared,
								 const char *place);
extern Formula *formula_constant(Dialect dialect, ValueType type, const char *text,
								 const char *place);
extern Formula *formula_list(Dialect dialect, List *values, const char *place);

/* For the right of a comparison: the whole period that lies `count` units from the present one. */
extern Formula *formula_period(Dialect dialect, const struct DateUnit *unit, int count,
							   const char *place);

/*
 * Likewise the whole day of a date, or of some milliseconds since 1970; NULL for other text. Unless
 * `is_date`, only milliseconds are taken, and only beside a value that turns out to be a date.
 */
extern Formula *formula_day(Dialect dialect, const char *text, bool is_date, const char *place);

/* A function or operator of the dialect, by its name there. An unknown one is unsupported. */
extern Formula *formula_call(Dialect dialect, const char *name, List *arguments, const char *place);

/*
 * A DPE filter criterion: Equals, In, IsNull and so on. The value is a text, a variable or, for
 * the null tests, NULL. In and NotIn split text at commas. An unknown operator is unsupported.
 */
extern Formula *formula_criterion(const char *field, const char *comparison, Formula *value,
								  const char *place);

/* A dataflow's structured condition: SOQL's operators, on a field or a call and on strings. */
extern Formula *formula_soql_condition(const char *field, const char *comparison, List *values,
									   const char *place);

/* Lists of `char *`, in order of first use and without repeats. */
typedef struct FormulaUses
{
	List *fields;		   /* as written, so with implied columns: see implied_column_base */
	List *previous_fields; /* those of them that previous() or LAG() reads */
	List *variables;
	List *unsupported; /* phrases such as `function EVAL` or `operator "Near"` */

	bool multiplies_rows; /* it makes several rows of one, or none */
} FormulaUses;

/* Whether it is just previous(field) or LAG(field). */
extern bool formula_is_previous(const Formula *formula, const char *field);

/* Adds to the lists. */
extern void formula_collect_uses(const Formula *formula, FormulaUses *uses);

/* "CloseDate" for "CloseDate_sec_epoch" or "CloseDate_Year"; NULL without such an end. */
extern char *implied_column_base(const char *name);
extern ValueType implied_column_type(const char *name);

#endif
