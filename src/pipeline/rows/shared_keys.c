/* Writes the query that leaves out the untaken rows whose matching value another row has. */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "pg/relation.h"
#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/shared_keys.h"

/* An index tells only if the target compares the values just as the source does. */
bool
index_rules_out_sharing(const Executable *executable)
{
	const List *target_key = describe_columns(executable, executable->key);
	List *columns = NIL;
	ListCell *cell;
	ListCell *other;

	forboth (cell, executable->key, other, target_key)
	{
		const SqlExpr *value = ((Field *) lfirst(cell))->value;
		const WrittenColumn *column = lfirst(other);
		const char *name = value ? value_column_name(executable->source, value) : NULL;

		if (name == NULL || getBaseType(value->type) != column->type ||
			value->collation != column->collation ||
			(column->typmod >= 0 && column->typmod != value->typmod))
			return false;
		columns = lappend(columns, unconstify(char *, name));
	}
	return columns_are_unique(executable->source, columns);
}

/* A value that reads the target cannot be had before its turn. */
static bool
key_is_known(const Executable *executable)
{
	ListCell *cell;

	foreach (cell, executable->key)
	{
		const Field *field = lfirst(cell);

		if (field->value == NULL || list_member_ptr(executable->late_values, field->value))
			return false;
	}
	return true;
}

/* A part that is a reference goes by the source's own id, which stands for one parent. */
List *
comparable_key(const RowQuery *query)
{
	const Executable *executable = query->rows->executable;
	const List *target_key = describe_columns(executable, executable->key);
	List *parts = NIL;
	ListCell *cell;
	ListCell *other;

	forboth (cell, executable->key, other, target_key)
	{
		const Field *field = lfirst(cell);
		char *value = source_value(query, field->value);

		if (field->lookups == NIL)
			value =
				as_column_value(lfirst(other), castable_value(field, field->value->type, value));
		parts = lappend(parts, value);
	}
	return parts;
}

/* The values that no lookup needs are NULL. */
static char *
lookup_values_sql(const ExecutableRows *rows)
{
	List *values = NIL;

	for (int number = 1; number <= list_length(rows->values); number++)
		values = lappend(
			values, psprintf("%sv%d", bms_is_member(number, rows->lookup_values) ? "" : "NULL AS ",
							 number));
	return join_strings(values, ", ");
}

char *
identified_rows_query(RowQuery *source)
{
	const ExecutableRows *rows = source->rows;
	const char *values = lookup_values_sql(rows);
	const RowQuery *both;

	if (!key_is_known(rows->executable))
		return psprintf("SELECT %s FROM %s", values, source->from.data);

	/* A taken row is among the source's too, where it then shares its value, and so comes once. */
	both = row_query_from(
		rows,
		psprintf("(SELECT %1$s, false AS is_taken FROM %2$s UNION ALL SELECT %1$s, true FROM %3$s)",
				 values, source->from.data, nested_from(source, row_query(rows, rows->taken))));
	return psprintf(
		"SELECT %s FROM (SELECT *, pg_catalog.count(*) OVER (PARTITION BY %s) AS sharing FROM %s) counted "
		"WHERE is_taken OR sharing OPERATOR(pg_catalog.=) 1",
		values, join_strings(comparable_key(both), ", "), both->from.data);
}
