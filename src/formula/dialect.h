/*
 * How the dialects differ, beyond the operators and functions that each has. The parser and the
 * translator ask for a trait, and never for a dialect by its name.
 */
#ifndef HIERROLL_FORMULA_DIALECT_H
#define HIERROLL_FORMULA_DIALECT_H

#include "formula/formula.h"

typedef struct DialectTraits
{
	/* Tokens */
	char field_quote;		/* around a field's name, or 0. Other quotes make text */
	bool has_braces;		/* around fields and variables; a bare word is then no field */
	bool has_line_comments; /* after two hyphens */
	bool has_date_literals; /* 2024-01-31 and LAST_N_DAYS:30 */

	/* Grammar */
	bool is_compact;			  /* Field:EQ:a|b, which has a parser of its own */
	bool has_numbered_operands;	  /* each stands for a criterion */
	bool not_is_function;		  /* and "!" binds as a sign does */
	bool has_case_expression;	  /* case ... end */
	bool has_brackets;			  /* for lists and ranges of dates; a semicolon may end it all */
	bool has_parenthesized_lists; /* in (a, b) */
	bool has_intervals;			  /* x + INTERVAL 1 DAY, and current_date without parentheses */
	bool compares_with_constants; /* never with a field */

	/* Meaning */
	bool lacks_booleans;	  /* true and false are text, and what is not true is false */
	bool ignores_case;		  /* in comparisons of text */
	bool blank_text_is_null;  /* in a test for equality, even beside text */
	bool null_equals_nothing; /* or else x = null tests for NULL */
	bool declares_types;	  /* so text is no number until a function converts it */
	bool plus_joins_text;
	bool plus_may_add_texts;	  /* that hold numbers, if a number is wanted */
	bool casts_as_spark;		  /* above all, text that does not convert is NULL */
	bool quoted_name_may_be_text; /* if no field has that name */
} DialectTraits;

extern const DialectTraits *dialect_traits(Dialect dialect);

#endif
