/*
 * Checks a formula's types and writes it as SQL, whose size is linear in the formula's.
 *
 * The SQL names built-in functions, operators and types bare, so that people can read it, and
 * gives them exactly their argument types. Run it under a search_path that has pg_catalog first
 * and pg_temp last. No other setting changes its result.
 */
#ifndef HIERROLL_FORMULA_TRANSLATE_H
#define HIERROLL_FORMULA_TRANSLATE_H

#include "formula/formula.h"

/* What a date field's implied columns follow. All zeros is the ordinary calendar. */
typedef struct Calendar
{
	int fiscal_month_offset; /* 1: the fiscal year starts in February */
	bool named_by_start;	 /* a fiscal year has the number of the year it starts, not ends, in */
	int first_day_of_week;	 /* 0 is Sunday; -1 starts the weeks on 1 January */
	bool has_fiscal_year;	 /* the document gives the offset, even if that is 0 */
} Calendar;

/* A typed piece of SQL that needs no parentheses around it. */
typedef struct Operand
{
	const char *sql;
	ValueType type;	 /* the SQL has exactly value_type_oid(type), except: */
	bool is_integer; /* a number whose SQL is a smallint, integer or bigint */
	Calendar calendar;

	/* For a field whose SQL turns a column's empty text into NULL: the bare column. Or NULL. */
	const char *bare_column;
} Operand;

/* Fills a zeroed operand, or returns false if there is no such name. */
typedef bool (*Resolver)(void *context, const char *name, Operand *operand);

/* How far a window call sees from the start of its partition. */
typedef enum WindowFrame
{
	FRAME_ROW,		/* to the current row, in an order without ties */
	FRAME_PEERS,	/* to the last row that ties with it, as a rank must */
	FRAME_PARTITION /* to the end, in the order of FRAME_ROW */
} WindowFrame;

typedef struct FormulaScope
{
	void *context;
	Resolver field;
	Resolver variable; /* gives a parameter, such as $1; may be NULL */

	/*
	 * Gets a window call such as "pg_catalog.lag(t.a)", and returns it with an OVER clause, or a
	 * column that holds it. The callback is NULL outside a compute-relative node.
	 */
	const char *(*window)(void *context, const char *call, WindowFrame frame);

	/* If set, it is asked first for the field in previous(field): for a recurrence. */
	Resolver previous;

	bool implied_columns;	/* X_Year and the like resolve for a field X */
	int fiscal_year_starts; /* a month from 1, for dates that have no fiscal year; or 0 */
} FormulaScope;

/* What a computed field declares. */
typedef struct Declaration
{
	ValueType type;		   /* VALUE_UNKNOWN keeps the formula's own, and a bare NULL is text */
	int length;			   /* all digits of a number, or characters of a text; 0 is any */
	bool has_scale;		   /* round a number, half away from zero, to */
	int scale;			   /* this many decimals */
	const char *format;	   /* the Java pattern that reads text as a date, or NULL */
	const char *separator; /* between the members of a multi-value in text; NULL is ";" */
} Declaration;

/* The result is never is_integer unless it is a bare field with no declared type. */
extern Operand formula_value_sql(const Formula *formula, const FormulaScope *scope,
								 const Declaration *declaration);
extern const char *formula_condition_sql(const Formula *formula, const FormulaScope *scope);

/* Resolves a name as a formula would, implied columns included. */
extern bool scope_find_field(const FormulaScope *scope, const char *name, Operand *operand);

/* A column of any SQL type as a value. A boolean becomes the text true or false. */
extern Operand operand_from_column(const char *sql, Oid type);

/* Converts as a computed field's result is converted. What cannot be is an error at the place. */
extern Operand operand_convert(Operand operand, const Declaration *declaration, const char *place);

#endif
