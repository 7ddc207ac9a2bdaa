/*
 * Typed SQL in pieces, and conversions between the types. Each piece is written out once, at the
 * end, so that neither time nor size grows with the depth of a formula.
 */
#ifndef HIERROLL_FORMULA_TERM_H
#define HIERROLL_FORMULA_TERM_H

#include "formula/translate.h"
#include "formula/tree.h"

typedef struct Term
{
	/*
	 * With arguments, `sql` is a template from our own source: @1 is the first argument, @@ the
	 * next one and @* all of them. A template never holds an argument twice. @? is a text that says
	 * where the term stands, for the errors of the functions in placed_call.c.
	 */
	Operand value;
	List *arguments;
	Position at;
	const char *constant; /* the text of a text constant */
	bool has_window;
	bool always_fits_integer;
	bool is_date_part;	   /* an implied column, which is text in Salesforce too */
	bool is_concatenation; /* a + that joins two texts */
	bool may_be_sum;	   /* such a + in SAQL, whose texts may both hold numbers */
} Term;

typedef enum Conversion
{
	CONVERT_ARGUMENT, /* DPE declares its fields' types, so there text is no number */
	CONVERT_LOOSELY,  /* in comparisons, and to a declared type */
} Conversion;

extern Term *term_from_operand(Position at, Operand operand);
extern Term *term_constant(Position at, ValueType type, const char *text);
extern Term *term_integer(Position at, int value);

/* It stands where its first argument does, and has its calendar. */
extern Term *term_apply(ValueType type, const char *template, List *arguments);
#define term_wrap(type, template, argument) term_apply(type, template, list_make1(argument))

/* The result has exactly the type's SQL type. */
extern Term *term_convert(Term *term, ValueType type, Conversion conversion);
extern Term *term_to_integer(Term *term);
extern Term *term_read_date(Term *text, Term *pattern);
extern Term *term_declare(Term *term, const Declaration *declaration);

/* Whether it is a text constant that reads as the type, or is blank. */
extern bool term_reads_as(const Term *term, ValueType type);
extern bool term_is_blank(const Term *term);

extern NORETURN void term_mismatch(const Term *term, ValueType wanted);

/* Refuses a constant date pattern with a letter that means nothing. */
extern void term_check_pattern(const Term *pattern);

extern Operand term_finish(const Term *term);

/* The column that a suffix such as "_Year" implies for a date. */
extern Term *term_implied_column(const FormulaScope *scope, Term *date, const char *suffix);

/* The calendar with a fiscal year: its own, or else the scope's. Without either it is an error. */
extern Calendar fiscal_calendar(const FormulaScope *scope, Calendar calendar, Position at);

#endif
