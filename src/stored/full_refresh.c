/* Writes the nodes, and then the totals, until what was written changes nothing that was read. */
#include "postgres.h"

#include "access/table.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "pg/deferred.h"
#include "pg/snapshot.h"
#include "stored/ddl/node_indexes.h"
#include "stored/foreign_sources.h"
#include "stored/full_refresh.h"
#include "stored/node_rows.h"
#include "stored/node_weights.h"
#include "stored/sources.h"
#include "stored/write_rows.h"

static void
see_own_writes(const FullRefresh *refresh)
{
	snapshot_see_own_writes();
	if (refresh->on_own_writes != NULL)
		refresh->on_own_writes(refresh->argument);
}

static MemoryContext
create_pass_context(void)
{
	return AllocSetContextCreate(CurrentMemoryContext, "hierroll pass", ALLOCSET_DEFAULT_SIZES);
}

static void
write_nodes(FullRefresh *refresh, const Hierarchy *hierarchy)
{
	const RefreshPlan *plan = refresh->plan;
	List *differences = differences_create(plan);
	Oid relid = plan->node_table->relid;
	int64 written;

	totals_compare_nodes(plan, hierarchy, differences);

	/* An index is best built on a full table, but cannot be while a check on that is pending. */
	if (has_deferrable_checks(relid, CMD_INSERT) || has_deferrable_checks(relid, CMD_DELETE))
		node_indexes_build(plan->stored, relid);
	written = differences_write(plan, differences);
	refresh->rows_written += written;
	if (written > 0)
		see_own_writes(refresh);
}

static bool
attachments_may_read_nodes(const RefreshPlan *plan)
{
	ListCell *cell;

	foreach (cell, plan->measures)
		if (attachment_may_read(plan->stored->shape, ((StoredMeasure *) lfirst(cell))->measure,
								plan->node_table->relid))
			return true;
	return false;
}

/* Returns the hierarchy, or NULL if the measures must read it again. */
static const Hierarchy *
refresh_nodes(FullRefresh *refresh, ForeignSources *foreign)
{
	const RefreshPlan *plan = refresh->plan;
	const Hierarchy *hierarchy;
	MemoryContext context;
	MemoryContext caller;

	if (!plan->reads_own_totals && !attachments_may_read_nodes(plan))
	{
		hierarchy = totals_read_hierarchy(plan);
		foreign_sources_check_nodes(foreign);
		write_nodes(refresh, hierarchy);
		return hierarchy;
	}

	context = create_pass_context();
	caller = MemoryContextSwitchTo(context);
	hierarchy = hierarchy_read(plan->stored->shape, NIL, node_rows_details(plan->stored));
	foreign_sources_check_nodes(foreign);
	write_nodes(refresh, hierarchy);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return NULL;
}

/*
 * How often this transaction has scanned the tables of totals, or their indexes. That shows a read
 * from inside a function, which the plan cannot see.
 */
static int64
scans_of_totals(const RefreshPlan *plan)
{
	int64 scans = 0;
	ListCell *cell;

	for_each_from (cell, plan->tables, 1)
	{
		Relation table = table_open(((StoredTable *) lfirst(cell))->relid, AccessShareLock);
		ListCell *part;

		foreach (part, lappend_oid(RelationGetIndexList(table), RelationGetRelid(table)))
			scans += DatumGetInt64(
				OidFunctionCall1(F_PG_STAT_GET_XACT_NUMSCANS, ObjectIdGetDatum(lfirst_oid(part))));
		table_close(table, NoLock);
	}
	return scans;
}

static NORETURN void
refuse_circle(const RefreshPlan *plan)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
			errmsg("a measure of hierarchy \"%s\" depends on its own totals",
				   plan->stored->object->name),
			errdetail("The totals change each time that they are calculated."),
			errhint("Have it read only other measures' rows, by a condition on measure_type."));
}

/* Each pass makes at least one more measure current, unless some form a circle. */
static void
refresh_totals(FullRefresh *refresh, const Hierarchy *hierarchy, ForeignSources *foreign)
{
	const RefreshPlan *plan = refresh->plan;

	for (int pass = 0; pass <= list_length(plan->measures); pass++)
	{
		MemoryContext context = create_pass_context();
		MemoryContext caller = MemoryContextSwitchTo(context);
		List *differences = differences_create(plan);
		int64 scans = scans_of_totals(plan);
		bool read_totals;
		int64 written;

		refresh->totals = totals_compute(plan, hierarchy ? hierarchy : totals_read_hierarchy(plan));
		read_totals = plan->reads_own_totals || scans_of_totals(plan) > scans;
		foreign_sources_check_facts(foreign);

		/* Nodes that were written before the weights could be read have yet to get those. */
		if (hierarchy == NULL && !refresh->keeps_nodes && weighted_measures(plan->stored) != NIL)
			totals_compare_nodes(plan, refresh->totals->hierarchy, differences);
		totals_compare_measures(refresh->totals, differences);
		written = differences_write(plan, differences);
		MemoryContextSwitchTo(caller);

		refresh->rows_written += written;
		if (written == 0 || !read_totals)
			return;
		MemoryContextDelete(context);
		hierarchy = NULL;
		see_own_writes(refresh);
	}
	refuse_circle(plan);
}

void
full_refresh_run(FullRefresh *refresh)
{
	ForeignSources foreign = {refresh->plan, refresh->was_requested, CurrentMemoryContext};
	const Hierarchy *hierarchy;

	refresh_totals(refresh, refresh->keeps_nodes ? NULL : refresh_nodes(refresh, &foreign),
				   &foreign);
	node_indexes_build(refresh->plan->stored, refresh->plan->node_table->relid);

	hierarchy = refresh->totals->hierarchy;
	refresh->findings = (Findings){.has_nodes = true,
								   .nodes = hierarchy->forest->count,
								   .broken_nodes = hierarchy_broken_nodes(hierarchy),
								   .foreign_tables = foreign_sources_with_rows(&foreign),
								   .next_change = hierarchy_next_change(hierarchy),
								   .measures = refresh->totals->findings};
}
