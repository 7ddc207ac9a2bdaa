/* The functions that only recipes have, by Spark SQL's rules. function.c has the shared ones. */
#include "postgres.h"

#include "formula/function.h"

#define WINDOW FUNCTION_WINDOW, translate_window
#define PART(name, date) "extract(" name " FROM " date ")"
#define UTC(moment) "(" moment " AT TIME ZONE 'UTC')"
#define EPOCH(moment) "floor(" PART("epoch", moment) ")"
#define BY_PATTERN "hierroll.formula_datetime(@*)"
#define FROM_EPOCH "hierroll.formula_from_epoch(@1::float8, @?)"
#define ADD(date, span) "hierroll.formula_add(" date ", " span ", @?)"
#define SPAN "hierroll.formula_multiply(make_interval(months => @3, secs => @4), @2::float8, @?)"

/* A name with a space is ours: no formula can spell it. */
const Function recipe_functions[] = {
	/* Choices and numbers */
	{"nvl", IN_RECIPE, "aa", '=', "coalesce(@*)", 0, translate_choice},
	{"ifnull", IN_RECIPE, "aa", '=', "coalesce(@*)", 0, translate_choice},
	{"ceiling", IN_RECIPE, "n", 'n', "ceil(@1)"},
	{"value", IN_RECIPE, "N", 'n', "@1"},
	{"value", IN_RECIPE, "t", 'n', "hierroll.formula_number(@1)"},

	/* Text */
	{"concat", IN_RECIPE, "tt*", 't', " || ", 0, translate_concat},
	{"string", IN_RECIPE, "t", 't', "@1"},
	{"substring", IN_RECIPE, "ti", 't', "hierroll.formula_dpe_substr(@*, 2147483647)"},
	{"substring", IN_RECIPE, "tii", 't', "hierroll.formula_dpe_substr(@*)"},
	{"contains", IN_RECIPE, "tt", 'b', "(strpos(@*) > 0)"},
	{"has text", IN_RECIPE, "et", 'b', "(strpos(@*) > 0)"},
	{"startsWith", IN_RECIPE, "tt", 'b', "starts_with(@*)"},
	{"endsWith", IN_RECIPE, "tt", 'b', "starts_with(reverse(@1), reverse(@2))"},
	{"replace", IN_RECIPE, "tt", 't', "replace(@*, '')"},
	{"replace", IN_RECIPE, "ttt", 't', "replace(@*)"},
	{"char_length", IN_RECIPE, "t", 'i', "length(@1)"},
	{"instr", IN_RECIPE, "tt", 'i', "strpos(@*)"},
	{"format_number", IN_RECIPE, "nN", 't', "hierroll.formula_with_decimals(@*)"},
	{"format_number", IN_RECIPE, "nt", 't', "hierroll.formula_text(@*)"},
	{"text before", IN_RECIPE, "tt", 't', "split_part(@*, 1)"},
	{"text after", IN_RECIPE, "tt", 't', "hierroll.formula_text_after(@*)"},
	{"as text", IN_RECIPE, "Sp", 't', "hierroll.formula_text(@*, @?)"},
	{"as text", IN_RECIPE, "tt", 't', "@1"},

	/* Multi-values */
	{"array", IN_RECIPE, "", 'm', "'{}'::text[]"},
	{"array", IN_RECIPE, "tt*", 'm', "ARRAY[@*]"},
	{"as members", IN_RECIPE, "tt*", 'm', "nullif(array_remove(ARRAY[@*], NULL), '{}')"},
	{"as multi-value", IN_RECIPE, "m", 'm', "@1"},
	{"array_join", IN_RECIPE, "mt", 't', "array_to_string(@*)"},
	{"array_join", IN_RECIPE, "mtt", 't', "array_to_string(@*)"},
	{"array_contains", IN_RECIPE, "mt", 'b', "(@2 = ANY (hierroll.formula_id_forms(@1)))"},
	{"split", IN_RECIPE, "tt", 'm', "hierroll.formula_split(@*, @?)"},
	{"element_at", IN_RECIPE, "mi", 't', "hierroll.formula_element(@*)"},
	{"size", IN_RECIPE, "m", 'i', "coalesce(cardinality(@1), -1)"},

	/* Dates. A pattern is for text, and a date that is given one stays as it is. */
	{"current_date", IN_RECIPE, "", 'd', UTC("now()") "::date"},
	{"current_timestamp", IN_RECIPE, "", 's', "now()"},
	{"to_date", IN_RECIPE, "d", 'd', "@1"},
	{"to_date", IN_RECIPE, "St", 'd', UTC("@1") "::date"},
	{"to_date", IN_RECIPE, "tp", 'd', UTC(BY_PATTERN) "::date"},
	{"to_timestamp", IN_RECIPE, "N", 's', FROM_EPOCH},
	{"to_timestamp", IN_RECIPE, "s", 's', "@1"},
	{"to_timestamp", IN_RECIPE, "St", 's', "@1"},
	{"to_timestamp", IN_RECIPE, "tp", 's', BY_PATTERN},
	{"to_unix_timestamp", IN_RECIPE, "s", 'n', EPOCH("@1")},
	{"to_unix_timestamp", IN_RECIPE, "St", 'n', EPOCH("@1")},
	{"to_unix_timestamp", IN_RECIPE, "tp", 'n', EPOCH(BY_PATTERN)},
	{"from_unixtime", IN_RECIPE, "n", 't',
	 "hierroll.formula_text(" FROM_EPOCH ", 'yyyy-MM-dd HH:mm:ss', @?)"},
	{"from_unixtime", IN_RECIPE, "np", 't', "hierroll.formula_text(" FROM_EPOCH ", @2, @?)"},
	{"date_format", IN_RECIPE, "sp", 't', "hierroll.formula_text(@*, @?)"},
	{"fits format", IN_RECIPE, "St", 'b', "(@1 IS NOT NULL)"},
	{"fits format", IN_RECIPE, "tt", 'b', "hierroll.formula_matches(@*, @?)"},
	{"quarter", IN_RECIPE, "d", 'n', PART("quarter", "@1")},
	{"weekofyear", IN_RECIPE, "d", 'n', PART("week", "@1")},
	{"dayofweek", IN_RECIPE, "d", 'n', "(" PART("dow", "@1") " + 1::numeric)"},
	{"dayofmonth", IN_RECIPE, "d", 'n', PART("day", "@1")},
	{"dayofyear", IN_RECIPE, "d", 'n', PART("doy", "@1")},
	{"hour", IN_RECIPE, "s", 'n', "_Hour", 0, translate_date_part},
	{"minute", IN_RECIPE, "s", 'n', "_Minute", 0, translate_date_part},
	{"second", IN_RECIPE, "s", 'n', "_Second", 0, translate_date_part},
	{"fiscalYear", IN_RECIPE, "d", 'n', "_Year_Fiscal", 0, translate_date_part},
	{"fiscalQuarter", IN_RECIPE, "d", 'n', "_Quarter_Fiscal", 0, translate_date_part},
	{"fiscalMonth", IN_RECIPE, "d", 'n', "_Month_Fiscal", 0, translate_date_part},
	{"fiscalWeek", IN_RECIPE, "d", 'n', "_Week_Fiscal", 0, translate_date_part},
	{"implied column", IN_RECIPE, "st", 't', NULL, 0, translate_implied_column},
	{"months_between", IN_RECIPE, "ss", 'n',
	 "hierroll.formula_fractional_months(" UTC("@1") ", " UTC("@2") ")"},
	{"date_add", IN_RECIPE, "di", 'd', ADD("@1", "@2")},
	{"date_sub", IN_RECIPE, "di", 'd', ADD("@1", "- @2")},
	{"add_months", IN_RECIPE, "di", 'd',
	 ADD("@1::timestamp", "make_interval(months => @2)") "::date"},
	{"last_day", IN_RECIPE, "d", 'd',
	 "((date_trunc('month', @1::timestamp) + interval '1 month')::date - 1)"},
	{"add whole days", IN_RECIPE, "Diii", 'd', ADD("@1::timestamp", SPAN) "::date"},
	{"add whole days", IN_RECIPE, "siii", 's', ADD("@1", SPAN)},
	{"add time", IN_RECIPE, "siii", 's', ADD("@1", SPAN)},

	/* Other rows */
	{"row_number", IN_RECIPE, "", 'i', "pg_catalog.row_number()", WINDOW},
	{"dense_rank", IN_RECIPE, "", 'i', "pg_catalog.dense_rank()", FUNCTION_PEERS | WINDOW},
	{"first_value", IN_RECIPE, "a", '=', "pg_catalog.first_value(@1)", WINDOW},
	{"last_value", IN_RECIPE, "a", '=', "pg_catalog.last_value(@1)", FUNCTION_WHOLE | WINDOW},
	{"sum", IN_RECIPE, "n", 'n', "pg_catalog.sum(@1)", FUNCTION_PEERS | WINDOW},
	{"collect_list", IN_RECIPE, "t", 'm', "hierroll.formula_collect_list(@1)",
	 FUNCTION_PEERS | WINDOW},
	{"collect_set", IN_RECIPE, "t", 'm', "hierroll.formula_collect_set(@1)",
	 FUNCTION_PEERS | WINDOW},
	{NULL},
};
