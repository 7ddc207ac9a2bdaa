/* The functions and operators of all dialects, and the translator's side of them. */
#ifndef HIERROLL_FORMULA_FUNCTION_H
#define HIERROLL_FORMULA_FUNCTION_H

#include "formula/term.h"

#define IN_DPE (1 << DIALECT_DPE)
#define IN_SAQL (1 << DIALECT_SAQL)
#define IN_SOQL (1 << DIALECT_SOQL)
#define IN_NUMBERED (1 << DIALECT_NUMBERED)
#define IN_RECIPE (1 << DIALECT_RECIPE)
#define IN_ALL (-1)

#define FUNCTION_WINDOW 0x01
#define FUNCTION_PREVIOUS 0x02	/* with one argument, it reads the row before */
#define FUNCTION_OUTERMOST 0x04 /* it makes several rows of one */
#define FUNCTION_PEERS 0x08		/* it gives rows that tie the same value */
#define FUNCTION_WHOLE 0x10		/* it sees the whole partition */

typedef struct Translator
{
	const FormulaScope *scope;
	const Formula *root;
	bool in_window;
	bool null_is_false; /* the formula at hand only decides whether a row is kept */
	Calendar calendar;	/* of the date that a range is compared with */
} Translator;

/* `wanted` is the type that the result will be converted to, if that is known. */
typedef Term *(*Translation)(Translator *translator, const Formula *call, ValueType wanted);

/*
 * One overload; those of a name stand together, and the first that fits is taken.
 *
 * A signature has a letter for each argument, which is converted to: t text, n number, v number
 * (from text even in DPE), i integer, b boolean, d date, s date-time, m multi-value, p a date
 * pattern, u a unit of time, e text or each member of a multi-value, a anything. A capital fits
 * only an argument that has the type already, and S fits a date too. A star repeats the letter
 * before it. The result has such a letter, or = for the type of the first argument.
 */
typedef struct Function
{
	const char *name;
	int dialects;
	const char *signature;
	char result;
	const char *sql; /* a template; see Term */
	int flags;
	Translation translate; /* in place of the signature's conversions */
} Function;

/* recipe_function.c: the functions that only recipes have. The last has no name. */
extern const Function recipe_functions[];

/* Names ignore case. NULL if there is none. */
extern const Function *function_find(Dialect dialect, const char *name);

/* Those that take this many arguments, and the one of them for these terms. */
extern List *function_overloads(const Function *first, Dialect dialect, int count);
extern const Function *function_choose(List *overloads, List *terms);
extern char function_letter(const Function *function, int position);
extern ValueType function_letter_type(char letter);

/* Whether it is previous(field). */
extern bool reads_previous_field(const Formula *formula);

/* translate.c */
extern Term *translate_formula(Translator *translator, const Formula *formula, ValueType wanted);
extern List *translate_all(Translator *translator, List *formulas, ValueType wanted);
extern Term *apply_function(Position at, const char *name, List *terms);
extern Term *translate_window(Translator *translator, const Formula *call, ValueType wanted);

/* compare.c */
extern Term *translate_comparison(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_in(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_includes(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_period_start(Translator *translator, const Formula *call, ValueType wanted);

/*
 * For a test of whether a text field equals some value: the same test on the field's bare column,
 * whose index and statistics then serve. It is false where the first is NULL. NULL for other tests.
 */
extern Term *translate_bare_equality(Translator *translator, const Formula *formula);

/* Stands for each member of a multi-value in a test, which any_member then closes. */
extern Term *each_member(const Term *multi, int position);
extern Term *any_member(Term *multi, int position, Term *test);

/* implied.c: the call's `sql` is the suffix of an implied column, which it gives as a number. */
extern Term *translate_date_part(Translator *translator, const Formula *call, ValueType wanted);

/* The second argument is such a suffix, and the column keeps its type. */
extern Term *translate_implied_column(Translator *translator, const Formula *call,
									  ValueType wanted);

/* operator.c */
extern Term *translate_plus(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_logic(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_concat(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_searched_case(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_simple_case(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_choice(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_extreme(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_blank_value(Translator *translator, const Formula *call, ValueType wanted);
extern Term *translate_to_date(Translator *translator, const Formula *call, ValueType wanted);

#endif
