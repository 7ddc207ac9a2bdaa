/* Collects the rows of a stored table that are extra, stale or missing. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/memutils.h"

#include "pg/plain_table.h"
#include "pg/quote.h"
#include "stored/difference.h"

typedef struct PostponedRows
{
	AddRows add;
	void *argument;
} PostponedRows;

static Difference *
difference_create(const StoredTable *table, int tables)
{
	Difference *difference = palloc(sizeof(Difference));
	int width = list_length(table->columns) + 1;
	ListCell *cell;

	*difference =
		(Difference){.table = table,
					 .row_type = CreateTemplateTupleDesc(width),
					 .fresh = {palloc0(width * sizeof(Datum)), palloc0(width)},
					 .types = palloc(width * sizeof(ImageType)),
					 .context = AllocSetContextCreate(CurrentMemoryContext, "hierroll difference",
													  ALLOCSET_DEFAULT_SIZES)};
	foreach (cell, table->columns)
	{
		const OwnedColumn *column = lfirst(cell);
		AttrNumber number = foreach_current_index(cell) + 1;

		TupleDescInitEntry(difference->row_type, number, column->name, column->type, -1, 0);
		TupleDescInitEntryCollation(difference->row_type, number, column->collation);
		difference->types[number - 1] = image_type(TupleDescAttr(difference->row_type, number - 1));
	}
	TupleDescInitEntry(difference->row_type, width, "hierroll_ctid", TIDOID, -1, 0);
	for (RowChange change = 0; change < ROW_CHANGES; change++)
		difference->rows[change] =
			rowstore_create("fresh", difference->row_type, tables * ROW_CHANGES);
	return difference;
}

List *
differences_create(const RefreshPlan *plan)
{
	List *differences = NIL;
	ListCell *cell;

	foreach (cell, plan->tables)
		differences =
			lappend(differences, difference_create(lfirst(cell), list_length(plan->tables)));
	return differences;
}

Difference *
difference_of(const List *differences, const StoredTable *table)
{
	ListCell *cell;

	foreach (cell, differences)
		if (((Difference *) lfirst(cell))->table == table)
			return lfirst(cell);
	elog(ERROR, "table %u is not in the plan", table->relid);
}

void
differences_end(const List *differences)
{
	ListCell *cell;

	foreach (cell, differences)
	{
		Difference *difference = lfirst(cell);

		for (RowChange change = 0; change < ROW_CHANGES; change++)
			rowstore_end(difference->rows[change]);
		MemoryContextDelete(difference->context);
	}
}

char *
stored_rows_select(const StoredTable *table)
{
	return psprintf("SELECT %s, stored.ctid FROM ONLY %s stored",
					quote_columns_of("stored", owned_column_names(table->columns)),
					quote_relation(table->relid));
}

void
stored_rows_read(const Difference *difference, const char *phase, RowHandler handler,
				 void *argument)
{
	PlainReader *reader = plain_reader_begin(difference->table->relid, difference->row_type);

	if (reader == NULL)
	{
		query_read(stored_rows_select(difference->table), NULL, phase, handler, argument);
		return;
	}
	plain_reader_scan(reader, phase, handler, argument);
	plain_reader_end(reader);
}

static void
keep_row(Difference *difference, RowChange change, TableRow row)
{
	rowstore_add(difference->rows[change], row.values, row.nulls);
}

void
difference_add(Difference *difference)
{
	if (difference->destination != NULL)
	{
		direct_insert(difference->destination, difference->fresh.values, difference->fresh.nulls);
		difference->sent++;
		return;
	}
	difference->fresh.nulls[list_length(difference->table->columns)] = true;
	keep_row(difference, ROW_MISSING, difference->fresh);
}

/* Values are compared by image, so that 1.0 gives way to 1.00 and a type needs no equality. */
bool
difference_is_stale(const Difference *difference, TableRow stored)
{
	return !rows_are_equal(stored, difference->fresh, difference->types,
						   difference->table->compared);
}

void
difference_replace(Difference *difference, const ItemPointerData *stored)
{
	int ctid = list_length(difference->table->columns);

	difference->fresh.values[ctid] = PointerGetDatum(stored);
	difference->fresh.nulls[ctid] = false;
	keep_row(difference, ROW_STALE, difference->fresh);
}

void
difference_compare(Difference *difference, TableRow stored)
{
	if (difference_is_stale(difference, stored))
		difference_replace(difference, stored_row_place(difference, stored));
}

void
difference_remove(Difference *difference, TableRow stored)
{
	keep_row(difference, ROW_EXTRA, stored);
}

void
difference_postpone(Difference *difference, AddRows add, void *argument)
{
	MemoryContext caller = MemoryContextSwitchTo(difference->context);
	PostponedRows *rows = palloc(sizeof(PostponedRows));

	*rows = (PostponedRows){add, argument};
	difference->postponed = lappend(difference->postponed, rows);
	MemoryContextSwitchTo(caller);
}

bool
difference_has(const Difference *difference, RowChange change)
{
	return rowstore_count(difference->rows[change]) > 0 ||
		   (change == ROW_MISSING && difference->postponed != NIL);
}

void
difference_keep_postponed(Difference *difference)
{
	ListCell *cell;

	foreach (cell, difference->postponed)
	{
		const PostponedRows *rows = lfirst(cell);

		rows->add(rows->argument);
	}
	difference->postponed = NIL;
	MemoryContextReset(difference->context);
}

uint64
difference_insert_postponed(Difference *difference, DirectWrite *write)
{
	difference->destination = write;
	difference->sent = 0;
	difference_keep_postponed(difference);
	difference->destination = NULL;
	return difference->sent;
}
