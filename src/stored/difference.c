/* Collects the rows of a stored table that are extra, stale or missing. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/datum.h"

#include "pg/quote.h"
#include "stored/difference.h"

static Difference *
difference_create(const StoredTable *table, int tables)
{
	Difference *difference = palloc(sizeof(Difference));
	int width = list_length(table->columns) + 1;
	ListCell *cell;

	*difference = (Difference){.table = table,
							   .row_type = CreateTemplateTupleDesc(width),
							   .fresh = {palloc0(width * sizeof(Datum)), palloc0(width)}};
	foreach (cell, table->columns)
	{
		const OwnedColumn *column = lfirst(cell);
		AttrNumber number = foreach_current_index(cell) + 1;

		TupleDescInitEntry(difference->row_type, number, column->name, column->type, -1, 0);
		TupleDescInitEntryCollation(difference->row_type, number, column->collation);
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
		for (RowChange change = 0; change < ROW_CHANGES; change++)
			rowstore_end(((Difference *) lfirst(cell))->rows[change]);
}

char *
stored_rows_select(const StoredTable *table)
{
	return psprintf("SELECT %s, stored.ctid FROM ONLY %s stored",
					quote_columns_of("stored", owned_column_names(table->columns)),
					quote_relation(table->relid));
}

static void
keep_row(Difference *difference, RowChange change, TableRow row)
{
	rowstore_add(difference->rows[change], row.values, row.nulls);
}

void
difference_add(Difference *difference)
{
	difference->fresh.nulls[list_length(difference->table->columns)] = true;
	keep_row(difference, ROW_MISSING, difference->fresh);
}

/* Values are compared by image, so that 1.0 gives way to 1.00 and a type needs no equality. */
void
difference_compare(Difference *difference, TableRow stored)
{
	TableRow fresh = difference->fresh;
	int ctid = list_length(difference->table->columns);

	Assert(!stored.nulls[ctid]);
	for (int i = 0; i < difference->table->compared; i++)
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
