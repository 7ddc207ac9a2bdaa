/* Tells the taken rows that the target has from those that it lacks. */
#include "postgres.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/old_rows.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/remembered.h"

/* Every type has a text, where some have no equality. A char(n) loses its padding on the way. */
static char *
row_text(const List *values)
{
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, values)
		texts = lappend(texts, psprintf("CAST(%s AS pg_catalog.text)", (char *) lfirst(cell)));
	return psprintf("(CAST(ROW(%s) AS pg_catalog.text) COLLATE pg_catalog.\"C\")",
					join_strings(texts, ", "));
}

char *
written_text(RowQuery *query, const List *fields)
{
	List *values = NIL;
	ListCell *cell;
	ListCell *column;

	forboth (cell, fields, column, describe_columns(query->rows->executable, fields))
		values = lappend(values,
						 as_column_value(lfirst(column), target_value(query, lfirst(cell), false)));
	return row_text(values);
}

char *
stored_text(const char *alias, const List *fields)
{
	return row_text(column_values(alias, field_names(fields)));
}

/* Of equal source rows, as many are old as the target has. */
static char *
old_by_values(RowQuery *query)
{
	const Executable *executable = query->rows->executable;
	const List *fields = written_fields(executable);
	const char *text = written_text(query, fields);

	return psprintf(
		"SELECT number FROM (SELECT number, written, pg_catalog.row_number() OVER "
		"(PARTITION BY written ORDER BY number) AS nth FROM (SELECT %s.number, %s AS written FROM %s) s) s "
		"JOIN (SELECT %s AS stored, pg_catalog.count(*) AS copies FROM %s AS target GROUP BY 1) t "
		"ON written OPERATOR(pg_catalog.=) stored AND nth OPERATOR(pg_catalog.<=) copies",
		query->alias, text, query->from.data, stored_text("target", fields),
		quote_relation(executable->target));
}

static char *
old_by_identity(RowQuery *query)
{
	const char *id = own_target_value(query, linitial(identifying_fields(query->rows->executable)));

	return psprintf("SELECT %s.number FROM %s WHERE %s IS DISTINCT FROM NULL", query->alias,
					query->from.data, id);
}

static void
set_flag(TupleTableSlot *row, void *flags)
{
	((bool *) flags)[DatumGetInt64(row->tts_values[0])] = true;
}

bool *
find_old_rows(const ExecutableRows *rows)
{
	RowQuery *query = row_query(rows, rows->taken);
	bool *is_old = new_row_flags(rows);

	if (query->row_count == 0 ||
		(is_remembered(rows->executable) && rowstore_count(rows->remembered->rows) == 0))
		return is_old;
	row_query_read(
		query, identifying_fields(rows->executable) ? old_by_identity(query) : old_by_values(query),
		set_flag, is_old);
	return is_old;
}

/* A target row that another source row became stays that row's. */
void
match_on_partial_key(void *argument)
{
	const ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	const List *key = fields_named(executable, executable->request->partial_key);
	RowStore *remembered = rows->remembered->rows;
	RowStore *found = create_other_store(rows->pipeline_rows, remembered->columns);
	RowQuery *query = row_query(rows, rows->taken);
	const char *matches;
	const char *own;
	TupleTableSlot *row;
	ListCell *cell;

	foreach (cell, key)
		if (((Field *) lfirst(cell))->value == NULL)
			return;
	own = own_target_value(query, linitial(executable->target_id));
	matches = target_row_matches(query, "target", key);
	row_query_read(
		query,
		psprintf("SELECT %s, %s FROM %s JOIN %s AS target ON %s WHERE %s IS NOT DISTINCT FROM NULL "
				 "AND NOT EXISTS (SELECT FROM %s AS pair WHERE %s OPERATOR(pg_catalog.=) %s)",
				 source_id_text(query),
				 quote_columns_of("target", field_names(executable->target_id)), query->from.data,
				 quote_relation(executable->target), matches, own, remembered->name,
				 stored_text("pair", executable->target_id),
				 stored_text("target", executable->target_id)),
		rowstore_add_slot, found);
	rowstore_rewind(found);
	while ((row = rowstore_next(found)) != NULL)
		rowstore_add_slot(row, remembered);
}
