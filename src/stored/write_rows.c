/* Applies differences with SQL, so that indexes, constraints and triggers all take part. */
#include "postgres.h"

#include "pg/guc.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "stored/write_rows.h"

static char *
change_statement(const StoredTable *table, RowChange change)
{
	const char *name = quote_relation(table->relid);
	const char *same_row = "stored.ctid OPERATOR(pg_catalog.=) fresh.hierroll_ctid";
	List *columns = owned_column_names(table->columns);
	List *compared = list_truncate(list_copy(columns), table->compared);

	if (change == ROW_EXTRA)
		return psprintf("DELETE FROM ONLY %s stored USING fresh WHERE %s", name, same_row);
	if (change == ROW_STALE)
		return psprintf("UPDATE ONLY %s stored SET (%s) = (%s) FROM fresh WHERE %s", name,
						quote_columns(compared), quote_columns_of("fresh", compared), same_row);
	return psprintf("INSERT INTO %1$s (%2$s) SELECT %2$s FROM fresh", name, quote_columns(columns));
}

static uint64
write_change(const Difference *difference, RowChange change)
{
	const StoredTable *table = difference->table;
	uint64 rows = rowstore_count(difference->rows[change]);
	QueryInputs inputs = {0};
	GucScope settings;

	if (rows == 0)
		return 0;
	rowstore_offer(difference->rows[change], &inputs);
	settings = guc_scope_begin();
	prefer_index_lookups();

	/* A row that somebody else has updated since it was read has another ctid. */
	if (query_write(change_statement(table, change), &inputs, NULL, NULL) < rows)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not write all rows of table %s", quote_relation(table->relid)),
				errdetail(
					"Another transaction changed one during the refresh, or a trigger skipped it."),
				errhint("Refresh again."));
	guc_scope_end(settings);
	progress_report(psprintf("writing %s", quote_relation(table->relid)), rows);
	return rows;
}

/* The node table loses its rows last and gains them first, so users may refer to it by keys. */
int64
differences_write(const List *differences)
{
	int count = list_length(differences);
	int64 written = 0;

	for (RowChange change = 0; change < ROW_CHANGES; change++)
		for (int i = 0; i < count; i++)
		{
			const Difference *difference =
				list_nth(differences, change == ROW_EXTRA ? count - 1 - i : i);
			uint64 rows = write_change(difference, change);

			if (!difference->table->is_private)
				written += rows;
		}
	return written;
}
