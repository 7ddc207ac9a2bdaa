/* Reads the states of subscribed tables from pg_subscription_rel. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_subscription.h"
#include "catalog/pg_subscription_rel.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "pg/subscription.h"

static void
refuse_table(Oid relid, Oid subscription)
{
	/* The snapshot may be older than the subscription's drop. */
	const char *name = get_subscription_name(subscription, true);

	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("a subscription has not finished its first copy of table \"%s\"",
				   get_rel_name(relid)),
			name ? errdetail("The copy waits while subscription \"%s\" is disabled, and the server "
							 "log shows if it fails.",
							 name)
				 : 0,
			errhint("Retry in a new transaction once the table's srsubstate in "
					"pg_subscription_rel is 'r'."));
}

/* The catalog cache would show a copy as done whose rows the snapshot cannot see. */
static void
check_table(Relation states, Oid relid)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_subscription_rel_srrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	scan = systable_beginscan(states, SubscriptionRelSrrelidSrsubidIndexId, true,
							  GetActiveSnapshot(), 1, &key);
	while ((row = systable_getnext(scan)) != NULL)
	{
		Form_pg_subscription_rel state = (Form_pg_subscription_rel) GETSTRUCT(row);

		if (state->srsubstate != SUBREL_STATE_READY)
			refuse_table(relid, state->srsubid);
	}
	systable_endscan(scan);
}

static void
check_table_and_ancestors(Relation states, Oid relid)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	check_table(states, relid);
	if (get_rel_relispartition(relid))
		foreach (cell, get_partition_ancestors(relid))
			check_table(states, lfirst_oid(cell));
}

/* Most databases have never had a subscription, and this tells so without reading a page. */
static bool
may_have_subscriptions(void)
{
	Relation states = table_open(SubscriptionRelRelationId, AccessShareLock);
	bool has_pages = RelationGetNumberOfBlocks(states) > 0;

	table_close(states, AccessShareLock);
	return has_pages;
}

void
check_first_copies_done(const List *relids)
{
	Relation states;
	ListCell *cell;

	if (!may_have_subscriptions())
		return;
	states = table_open(SubscriptionRelRelationId, AccessShareLock);
	foreach (cell, relids)
		check_table_and_ancestors(states, lfirst_oid(cell));
	table_close(states, AccessShareLock);
}

void
check_query_first_copies_done(const char *sql, const QueryInputs *inputs)
{
	if (may_have_subscriptions())
		check_first_copies_done(query_plan(sql, inputs)->relationOids);
}
