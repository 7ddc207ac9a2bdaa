/* Applies differences with SQL, so that indexes, constraints and triggers all take part. */
#include "postgres.h"

#include "access/table.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/deferred.h"
#include "pg/guc.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "stored/size_limits.h"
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
	if (stored_table_write(table, change_commands[change], change_statement(table, change),
						   &inputs) < rows)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not write all rows of table %s", quote_relation(table->relid)),
				errdetail(
					"Another transaction changed one during the refresh, or a trigger skipped it."),
				errhint("Refresh again."));
	guc_scope_end(settings);
	progress_report(psprintf("writing %s", quote_relation(table->relid)), rows);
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

	if (rowstore_count(nodes->rows[ROW_EXTRA]) == 0)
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
write_table(const Difference *difference)
{
	bool extra_last = rowstore_count(difference->rows[ROW_EXTRA]) > 0 &&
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
