/* Finds the foreign scans in a plan, and probes their tables. */
#include "postgres.h"

#include "catalog/pg_authid_d.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "tcop/tcopprot.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/foreign_table.h"
#include "pg/query.h"
#include "pg/quote.h"
#include "pg/role.h"

static QueryDesc *
start_plan(PlannedStmt *plan, const char *sql, int flags)
{
	QueryDesc *query = CreateQueryDesc(plan, sql, GetActiveSnapshot(), InvalidSnapshot,
									   None_Receiver, NULL, NULL, 0);

	ExecutorStart(query, flags);
	return query;
}

static void
end_plan(QueryDesc *query)
{
	ExecutorEnd(query);
	FreeQueryDesc(query);
}

static bool
collect_reads(PlanState *node, void *argument)
{
	List **reads = argument;

	if (IsA(node, ForeignScanState))
	{
		const ForeignScan *scan = (ForeignScan *) node->plan;

		/* One scan may stand for a join. */
		for (int index = -1; (index = bms_next_member(scan->fs_relids, index)) >= 0;)
		{
			const RangeTblEntry *entry = exec_rt_fetch(index, node->state);
			Oid user = foreign_scan_user(scan, entry);
			ForeignRead *read;

			if (entry->rtekind != RTE_RELATION || entry->relkind != RELKIND_FOREIGN_TABLE)
				continue;
			read = palloc(sizeof(ForeignRead));
			*read = (ForeignRead){entry->relid, OidIsValid(user) ? user : GetUserId()};
			*reads = lappend(*reads, read);
		}
	}
	return planstate_tree_walker(node, collect_reads, reads);
}

List *
foreign_reads(const char *sql)
{
	QueryDesc *query = start_plan(query_plan(sql, NULL), sql, EXEC_FLAG_EXPLAIN_ONLY);
	List *reads = NIL;

	collect_reads(query->planstate, &reads);
	end_plan(query);
	return reads;
}

bool
foreign_table_has_rows(const ForeignRead *read)
{
	const char *sql = psprintf("SELECT FROM ONLY %s LIMIT 1", quote_relation(read->relid));
	SavedRole saved = role_switch(BOOTSTRAP_SUPERUSERID);
	Query *parsed = query_analyze(sql, NULL); /* which needs USAGE on the schema */
	PlannedStmt *plan;
	QueryDesc *query;
	const TupleTableSlot *row;
	bool has_rows;

	role_restore(saved);
	saved = role_switch(read->user);
	plan = pg_plan_query(parsed, sql, 0, NULL);
	plan_require_no_rights(plan, linitial_node(RangeTblEntry, plan->rtable));
	query = start_plan(plan, sql, 0);
	row = ExecProcNode(query->planstate);
	has_rows = !TupIsNull(row);
	ExecutorFinish(query);
	end_plan(query);
	role_restore(saved);
	return has_rows;
}
