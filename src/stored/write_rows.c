/*
 * Applies differences. Rows are inserted and updated directly where SQL would do no more than that.
 * Otherwise it is by SQL, so that all that users have added to a table takes part.
 */
#include "postgres.h"

#include "access/table.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "pg/deferred.h"
#include "pg/guc.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "stored/long_values.h"
#include "stored/write_rows.h"

static const CmdType change_commands[ROW_CHANGES] = {
	[ROW_EXTRA] = CMD_DELETE, [ROW_STALE] = CMD_UPDATE, [ROW_MISSING] = CMD_INSERT};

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

/* The rows of one table that have one kind of change. */
typedef struct Change
{
	Difference *difference;
	RowChange kind;
} Change;

/* A row that somebody else has updated since it was read has another ctid. */
static NORETURN void
raise_unwritten_row(const StoredTable *table)
{
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg("could not write all rows of table %s", quote_relation(table->relid)),
		errdetail("Another transaction changed one during the refresh, or a trigger skipped it."),
		errhint("Refresh again."));
}

static uint64
run_statement(const Change *change, const RowStore *rows)
{
	const StoredTable *table = change->difference->table;
	GucScope settings = guc_scope_begin();
	QueryInputs inputs = {0};

	rowstore_offer(rows, &inputs);
	prefer_index_lookups();
	if (write_deferrable(table->relid, change_commands[change->kind],
						 change_statement(table, change->kind), &inputs) < rowstore_count(rows))
		raise_unwritten_row(table);
	guc_scope_end(settings);
	return rowstore_count(rows);
}

static void
fire_statement_triggers(const Change *change)
{
	const RowStore *rows = change->difference->rows[change->kind];
	RowStore *none = rowstore_create(rows->name, rows->columns, 1);

	run_statement(change, none);
	rowstore_end(none);
}

static uint64
write_directly(const Change *change, DirectWrite *write)
{
	Difference *difference = change->difference;
	RowStore *rows = difference->rows[change->kind];
	int ctid = difference->row_type->natts - 1;
	uint64 written = rowstore_count(rows);
	const TupleTableSlot *row;

	rowstore_rewind(rows);
	while ((row = rowstore_next(rows)) != NULL)
	{
		if (change->kind == ROW_MISSING)
			direct_insert(write, row->tts_values, row->tts_isnull);
		else if (!direct_update(write, (ItemPointer) DatumGetPointer(row->tts_values[ctid]),
								row->tts_values, row->tts_isnull))
			raise_unwritten_row(difference->table);
	}
	if (change->kind == ROW_MISSING)
		written += difference_insert_postponed(difference, write);
	if (direct_write_end(write) && written > 0)
		fire_statement_triggers(change);
	return written;
}

static uint64
write_rows(void *argument)
{
	const Change *change = argument;
	Difference *difference = change->difference;
	const StoredTable *table = difference->table;
	DirectWrite *write = NULL;

	if (change->kind != ROW_EXTRA)
		write = direct_write_begin(
			table->relid, change_commands[change->kind], difference->row_type,
			change->kind == ROW_STALE ? table->compared : list_length(table->columns));
	if (write != NULL)
		return write_directly(change, write);
	if (change->kind == ROW_MISSING)
		difference_keep_postponed(difference);
	return difference_has(difference, change->kind)
			   ? run_statement(change, difference->rows[change->kind])
			   : 0;
}

static uint64
write_change(Difference *difference, RowChange kind)
{
	uint64 rows;

	if (!difference_has(difference, kind))
		return 0;
	rows = explain_long_values(difference->table, write_rows, &(Change){difference, kind});
	progress_report(psprintf("writing %s", quote_relation(difference->table->relid)), rows);
	return rows;
}

static bool
refers_to(Oid relid, Oid referenced)
{
	Relation table = table_open(relid, AccessShareLock);
	bool refers = false;
	ListCell *cell;

	foreach (cell, RelationGetFKeyList(table))
		refers |= lfirst_node(ForeignKeyCacheInfo, cell)->confrelid == referenced;
	table_close(table, NoLock);
	return refers;
}

/* A user's foreign key to the node table must not stop a node from going before its totals do. */
static int64
delete_referring_totals(const RefreshPlan *plan, const Difference *nodes)
{
	QueryInputs inputs = {0};
	int64 deleted = 0;
	ListCell *cell;

	if (!difference_has(nodes, ROW_EXTRA))
		return 0;
	rowstore_offer(nodes->rows[ROW_EXTRA], &inputs);
	for_each_from (cell, plan->tables, 1)
	{
		Oid relid = ((StoredTable *) lfirst(cell))->relid;

		if (refers_to(relid, plan->node_table->relid))
			deleted += write_deferrable(
				relid, CMD_DELETE,
				psprintf("DELETE FROM ONLY %s stored USING fresh WHERE %s", quote_relation(relid),
						 quote_equality("stored.node_id", "fresh.node_id",
										getBaseType(plan->stored->shape->shown_id.type))),
				&inputs);
	}
	return deleted;
}

/*
 * Rows go first, to make room in users' unique indexes. But where a deferred foreign key has to be
 * checked at once, they go last, when all else is as that key expects.
 */
static int64
write_table(Difference *difference)
{
	bool extra_last = difference_has(difference, ROW_EXTRA) &&
					  deferrable_checks_are_immediate(difference->table->relid, CMD_DELETE);
	int64 written = 0;

	for (RowChange change = 0; change < ROW_CHANGES; change++)
		written += write_change(difference, extra_last ? ROW_MISSING - change : change);
	return difference->table->is_private ? 0 : written;
}

int64
differences_write(const RefreshPlan *plan, const List *differences)
{
	int64 written = delete_referring_totals(plan, difference_of(differences, plan->node_table));
	ListCell *cell;

	foreach (cell, differences)
		written += write_table(lfirst(cell));
	differences_end(differences);
	return written;
}
