/* Finds the text columns that may be numbers, where that would change a result. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "definition/bind/guess.h"
#include "definition/bind/open_text.h"
#include "definition/dataset_field.h"
#include "formula/infer_type.h"
#include "pg/query.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"

/* As exports write them. A leading zero marks a code, such as a case's number. */
#define NUMBER_PATTERN "'^ *-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)? *$'"
#define DATE_PATTERN "'^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:|$)'"

#define MATCHES " OPERATOR(pg_catalog.~) "
#define HAS_NON_DIGIT "pg_catalog.bool_or(v" MATCHES "'[^0-9]')"

/* Whoever gave one column a type for fractions would have given it to the others. */
static bool
stores_numbers(FoundTable table)
{
	ListCell *cell;

	foreach (cell, table.columns)
	{
		Oid type = ((RelationColumn *) lfirst(cell))->type;

		if (type == NUMERICOID || type == FLOAT8OID || type == FLOAT4OID)
			return true;
	}
	return false;
}

/* A dataset of ours has recorded which of its fields came to it as open text. */
bool
is_open_text(const Trace *trace)
{
	if (trace->column == NULL || !trace->column->is_text || (trace->uses & USE_WITH_WORD) ||
		type_of_text(trace) != VALUE_UNKNOWN || field_is_reference(trace->field))
		return false;
	if (trace->table->recorded != NIL)
		return dataset_field_of(trace->table->recorded, trace->column->name).may_be_number;
	return !stores_numbers(trace->holder);
}

/* The test on all the values, as v, of whether the uses can tell them from numbers; or NULL. */
static const char *
difference_test(int uses)
{
	if (uses & (USE_BY_VALUE | USE_COLLECTED))
		return "true";
	if (uses & USE_SORTED)
		return HAS_NON_DIGIT " OR pg_catalog.min(pg_catalog.length(v)) OPERATOR(pg_catalog.<) "
							 "pg_catalog.max(pg_catalog.length(v))";
	return uses & USE_EQUALS_DIGITS ? "pg_catalog.bool_or(v" MATCHES "'[.eE]')" : NULL;
}

static bool
all_values_match(const Trace *trace, const char *pattern, const char *test)
{
	const char *values =
		psprintf("(SELECT %s::pg_catalog.text COLLATE pg_catalog.\"C\" FROM %s) t (v) "
				 "WHERE v OPERATOR(pg_catalog.<>) ''",
				 quote_identifier(trace->column->name), quote_relation(trace->holder.relid));

	return query_count(psprintf("SELECT FROM %s AND NOT v" MATCHES "%s LIMIT 1", values, pattern),
					   NULL) == 0 &&
		   query_count(
			   psprintf(
				   "SELECT FROM %s HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 0 AND (%s)",
				   values, test),
			   NULL) > 0;
}

/* The type that the field may have in place of text, or NULL. */
static const char *
possible_type(const Trace *trace)
{
	const char *test = difference_test(trace->uses);

	if (test == NULL || !trace->is_required || !is_open_text(trace))
		return NULL;
	if (all_values_match(trace, NUMBER_PATTERN, test))
		return "numeric";
	return (trace->uses & USE_COLLECTED) && all_values_match(trace, DATE_PATTERN, "true")
			   ? "timestamptz"
			   : NULL;
}

void
refuse_open_text(const Traces *traces)
{
	List *names = NIL;
	StringInfoData types;
	ListCell *table, *cell;

	initStringInfo(&types);
	foreach (table, traced_tables(traces))
	{
		/* The fields that fill a definition's own dataset answer for it. */
		if (((TracedTable *) lfirst(table))->writer != NULL)
			continue;
		foreach (cell, ((TracedTable *) lfirst(table))->fields)
		{
			const Trace *trace = lfirst(cell);
			const char *type = possible_type(trace);
			char *name = type ? psprintf("%s.%s", trace->holder.object, trace->field) : NULL;

			if (type == NULL || find_string(names, name) >= 0)
				continue;
			appendStringInfoString(&types, names != NIL ? ", " : "{");
			escape_json(&types, name);
			appendStringInfo(&types, ": \"%s\"", type);
			names = lappend(names, name);
		}
	}
	if (names != NIL)
		ereport(
			ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
			errmsg_plural("the type of field %s is not known",
						  "the types of fields %s are not known", list_length(names),
						  join_strings(names, ", ")),
			errdetail("Each is a text column that holds only numbers or only dates. The "
					  "document compares, sorts or adds it, and as text the result would differ."),
			errhint("Import the definition again with types => %s, or with \"text\" for a "
					"field that is text.",
					quote_literal_cstr(psprintf("%s}", types.data))));
}
