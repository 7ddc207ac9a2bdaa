/* Counts the rows that have some fault. */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "pipeline/rows/offending_rows.h"

static void
keep_offending_rows(TupleTableSlot *row, void *argument)
{
	*(OffendingRows *) argument =
		(OffendingRows){DatumGetInt64(row->tts_values[0]),
						row->tts_isnull[1] ? NULL : TextDatumGetCString(row->tts_values[1])};
}

OffendingRows
count_offending_rows(const RowQuery *query, const char *example, const char *from,
					 const char *where)
{
	OffendingRows found;

	row_query_read(
		query,
		psprintf("SELECT pg_catalog.count(*), pg_catalog.min(%s COLLATE pg_catalog.\"C\") "
				 "FROM %s WHERE %s",
				 example, from, where),
		keep_offending_rows, &found);
	return found;
}

/* An array has no limit on its length, where a function has one on its arguments. */
char *
example_text(const List *values)
{
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, values)
		texts = lappend(texts, psprintf("CASE WHEN %1$s IS DISTINCT FROM NULL "
										"THEN pg_catalog.concat(%1$s) COLLATE pg_catalog.\"C\" END",
										(char *) lfirst(cell)));
	return psprintf("pg_catalog.array_to_string(ARRAY[%s], ', ', 'null')",
					join_strings(texts, ", "));
}

OffendingRows
count_repeats(const RowQuery *query, const List *key, bool nulls_are_equal)
{
	const char *parts = join_strings(key, ", ");

	return count_offending_rows(
		query, "key",
		psprintf("(SELECT %s AS key FROM %s WHERE %s GROUP BY %s "
				 "HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1) AS repeated",
				 example_text(key), query->from.data,
				 nulls_are_equal
					 ? "true"
					 : psprintf("pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0", parts),
				 parts),
		"true");
}

int64
count_nulls(const RowQuery *query, const List *values)
{
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, values)
	{
		Oid source = query->rows->executable->source;
		const char *column = value_column_name(source, lfirst(cell));

		/* A foreign table does not enforce its constraints. */
		if (column == NULL || !read_column(source, column)->not_null ||
			get_rel_relkind(source) == RELKIND_FOREIGN_TABLE)
			tests = lappend(
				tests, psprintf("%s IS NOT DISTINCT FROM NULL", source_value(query, lfirst(cell))));
	}
	if (tests == NIL)
		return 0;
	return count_offending_rows(query, "''", query->from.data, join_strings(tests, " OR ")).count;
}
