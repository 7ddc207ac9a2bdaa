#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/datum.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/difference.h"

/* Rows are written and read in order, which a temporary file does nearly as fast as memory. */
int
row_buffer_size(void)
{
	return Min(job_work_mem() / 4, 8192);
}

Difference *
difference_create(Oid relid, List *columns, int compared)
{
	Difference *difference = palloc(sizeof(Difference));
	int width = list_length(columns) + 1;
	ListCell *cell;

	*difference = (Difference){.relid = relid,
							   .columns = columns,
							   .compared = compared,
							   .row_type = CreateTemplateTupleDesc(width),
							   .fresh = {palloc0(width * sizeof(Datum)), palloc0(width)}};
	foreach (cell, columns)
	{
		const OwnedColumn *column = lfirst(cell);
		AttrNumber number = foreach_current_index(cell) + 1;

		TupleDescInitEntry(difference->row_type, number, column->name, column->type, -1, 0);
		TupleDescInitEntryCollation(difference->row_type, number, column->collation);
	}
	TupleDescInitEntry(difference->row_type, width, "hierroll_ctid", TIDOID, -1, 0);
	for (int change = 0; change < ROW_CHANGES; change++)
		difference->rows[change] = tuplestore_begin_heap(false, false, row_buffer_size());
	return difference;
}

static char *
column_list(const Difference *difference, const char *prefix, int count)
{
	List *names = NIL;

	for (int i = 0; i < count; i++)
	{
		const OwnedColumn *column = list_nth(difference->columns, i);

		names = lappend(names, psprintf("%s%s", prefix, quote_identifier(column->name)));
	}
	return join_strings(names, ", ");
}

char *
difference_select(const Difference *difference)
{
	return psprintf("SELECT %s, stored.ctid FROM ONLY %s stored",
					column_list(difference, "stored.", list_length(difference->columns)),
					quote_relation(difference->relid));
}

static void
keep_row(Difference *difference, RowChange change, TableRow row)
{
	tuplestore_putvalues(difference->rows[change], difference->row_type, row.values, row.nulls);
}

void
difference_add(Difference *difference)
{
	difference->fresh.nulls[list_length(difference->columns)] = true;
	keep_row(difference, ROW_MISSING, difference->fresh);
}

/* By image, so that 1.0 gives way to 1.00, and so that a type needs no equality. */
void
difference_compare(Difference *difference, TableRow stored)
{
	TableRow fresh = difference->fresh;
	int ctid = list_length(difference->columns);

	for (int i = 0; i < difference->compared; i++)
	{
		Form_pg_attribute column = TupleDescAttr(difference->row_type, i);

		if (stored.nulls[i] != fresh.nulls[i] ||
			(!fresh.nulls[i] &&
			 !datum_image_eq(stored.values[i], fresh.values[i], column->attbyval, column->attlen)))
		{
			fresh.values[ctid] = stored.values[ctid];
			fresh.nulls[ctid] = false;
			keep_row(difference, ROW_STALE, fresh);
			return;
		}
	}
}

void
difference_remove(Difference *difference, TableRow stored)
{
	keep_row(difference, ROW_EXTRA, stored);
}

void
difference_clear(Difference *difference)
{
	for (int change = 0; change < ROW_CHANGES; change++)
		tuplestore_clear(difference->rows[change]);
}

QueryInputs
difference_rows(const Difference *difference, RowChange change)
{
	QueryInputs inputs = {0};

	query_add_rows(&inputs, "fresh", difference->row_type, difference->rows[change]);
	return inputs;
}

static char *
applying_statement(const Difference *difference, RowChange change)
{
	const char *table = quote_relation(difference->relid);
	const char *same_row = "stored.ctid OPERATOR(pg_catalog.=) fresh.hierroll_ctid";
	const char *columns = column_list(difference, "", list_length(difference->columns));

	if (change == ROW_EXTRA)
		return psprintf("DELETE FROM ONLY %s stored USING fresh WHERE %s", table, same_row);
	if (change == ROW_STALE)
		return psprintf("UPDATE ONLY %s stored SET (%s) = (%s) FROM fresh WHERE %s", table,
						column_list(difference, "", difference->compared),
						column_list(difference, "fresh.", difference->compared), same_row);
	return psprintf("INSERT INTO %s (%s) SELECT %s FROM fresh", table, columns, columns);
}

uint64
difference_write(const Difference *difference, RowChange change)
{
	uint64 rows = tuplestore_tuple_count(difference->rows[change]);
	QueryInputs inputs = difference_rows(difference, change);
	GucScope settings;

	if (rows == 0)
		return 0;
	settings = guc_scope_begin();
	prefer_index_lookups();

	/* A row that somebody else has updated since it was read has another ctid. */
	if (query_write(applying_statement(difference, change), &inputs, NULL, NULL) < rows)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not write all rows of table %s", quote_relation(difference->relid)),
				errdetail(
					"Another transaction changed one during the refresh, or a trigger skipped it."),
				errhint("Refresh again."));
	guc_scope_end(settings);
	progress_report(psprintf("writing %s", quote_relation(difference->relid)), rows);
	return rows;
}

void
difference_end(Difference *difference)
{
	for (int change = 0; change < ROW_CHANGES; change++)
		tuplestore_end(difference->rows[change]);
}
