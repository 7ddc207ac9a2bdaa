/* The traits of each dialect. */
#include "postgres.h"

#include "formula/dialect.h"

static const DialectTraits dialects[] = {
	[DIALECT_DPE] = {.has_braces = true,
					 .not_is_function = true,
					 .declares_types = true,
					 .plus_joins_text = true},
	[DIALECT_SAQL] = {.field_quote = '\'',
					  .has_line_comments = true,
					  .has_case_expression = true,
					  .has_brackets = true,
					  .plus_joins_text = true,
					  .plus_may_add_texts = true},
	[DIALECT_SOQL] = {.has_date_literals = true,
					  .compares_with_constants = true,
					  .lacks_booleans = true,
					  .ignores_case = true,
					  .blank_text_is_null = true},
	[DIALECT_COMPACT] = {.is_compact = true},
	[DIALECT_NUMBERED] = {.has_numbered_operands = true},
	[DIALECT_RECIPE] = {.field_quote = '"',
						.has_line_comments = true,
						.has_case_expression = true,
						.has_parenthesized_lists = true,
						.has_intervals = true,
						.null_equals_nothing = true,
						.casts_as_spark = true,
						.quoted_name_may_be_text = true},
};

const DialectTraits *
dialect_traits(Dialect dialect)
{
	return &dialects[dialect];
}
