/* Locks tables for reading, and checks that a snapshot can see their rows. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/query.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "pg/subscription.h"

/* The tables of the innermost under_snapshot, sorted. */
static const List *locked_before_snapshot = NIL;

/* Locks and returns the partitions and children that a sorted list of tables lacks. */
static List *
further_children(const List *relids)
{
	List *further = NIL;
	ListCell *parent;

	AcceptInvalidationMessages();
	foreach (parent, relids)
	{
		ListCell *child;

		foreach (child, find_inheritance_children(lfirst_oid(parent), AccessShareLock))
			if (bsearch(child, relids->elements, relids->length, sizeof(ListCell),
						(int (*)(const void *, const void *)) list_oid_cmp) == NULL)
				further = list_concat(
					further, find_all_inheritors(lfirst_oid(child), AccessShareLock, NULL));
	}
	return further;
}

static bool
snapshot_sees_storage(Relation relation)
{
	Relation catalog = relation_open(RelationRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	bool sees;

	ScanKeyInit(&key, Anum_pg_class_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationGetRelid(relation)));
	scan = systable_beginscan(catalog, ClassOidIndexId, true, GetActiveSnapshot(), 1, &key);
	row = systable_getnext(scan);
	sees = row != NULL &&
		   ((Form_pg_class) GETSTRUCT(row))->relfilenode == relation->rd_rel->relfilenode;
	systable_endscan(scan);
	relation_close(catalog, AccessShareLock);
	return sees;
}

/* Returns the first table that looks empty under the active snapshot, or InvalidOid. */
static Oid
first_uncovered(const List *relids)
{
	ListCell *cell;

	foreach (cell, relids)
	{
		char kind = get_rel_relkind(lfirst_oid(cell));
		Relation relation;
		bool is_covered;

		if (kind != RELKIND_RELATION && kind != RELKIND_MATVIEW)
			continue;
		relation = relation_open(lfirst_oid(cell), AccessShareLock);
		is_covered = snapshot_sees_storage(relation) ||
					 list_member_oid(further_children(locked_before_snapshot), lfirst_oid(cell));
		relation_close(relation, NoLock);
		if (!is_covered)
			return lfirst_oid(cell);
	}
	return InvalidOid;
}

void
check_snapshot_covers(const List *relids)
{
	Oid uncovered;

	check_first_copies_done(relids);
	uncovered = first_uncovered(relids);
	if (OidIsValid(uncovered))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access to table \"%s\"", get_rel_name(uncovered)),
				errdetail("It was created, truncated or rewritten after the snapshot was taken."),
				errhint("Retry the transaction."));
}

static bool
snapshot_may_see_rows(Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	bool sees = relation->rd_rel->relkind == RELKIND_FOREIGN_TABLE;

	if (relation->rd_rel->relkind == RELKIND_RELATION && !RELATION_IS_OTHER_TEMP(relation))
	{
		TableScanDesc scan = table_beginscan(relation, GetActiveSnapshot(), 0, NULL);
		TupleTableSlot *row = table_slot_create(relation, NULL);

		sees = table_scan_getnextslot(scan, ForwardScanDirection, row);
		ExecDropSingleTupleTableSlot(row);
		table_endscan(scan);
	}
	relation_close(relation, NoLock);
	return sees;
}

/* Returns the tables, sorted, with any partition that was attached up to the snapshot. */
static List *
push_snapshot_after_locks(Snapshot older, const List *locked)
{
	List *relids = list_copy(locked);

	CommandCounterIncrement();
	for (;;)
	{
		List *further;

		CHECK_FOR_INTERRUPTS();
		list_sort(relids, list_oid_cmp);
		list_deduplicate_oid(relids);
		PushCopiedSnapshot(older ? older : GetTransactionSnapshot());
		UpdateActiveSnapshotCommandId();
		further = further_children(relids);
		if (further == NIL)
			return relids;
		PopActiveSnapshot();
		relids = list_concat(relids, further);
	}
}

bool
under_snapshot(Snapshot older, const List *locked, void (*work)(void *), void *argument)
{
	const List *outer = locked_before_snapshot;
	const List *relids = push_snapshot_after_locks(older, locked);
	ListCell *cell;

	if (older != NULL && OidIsValid(first_uncovered(relids)))
	{
		PopActiveSnapshot();
		return false;
	}
	PG_TRY();
	{
		locked_before_snapshot = relids;
		check_snapshot_covers(locked);
		work(argument);
	}
	PG_FINALLY();
	{
		locked_before_snapshot = outer;
	}
	PG_END_TRY();

	foreach (cell, further_children(relids))
		if (snapshot_may_see_rows(lfirst_oid(cell)))
			break;
	PopActiveSnapshot();
	return cell == NULL;
}

void
snapshot_see_own_writes(void)
{
	CommandCounterIncrement();
	UpdateActiveSnapshotCommandId();
}

List *
lock_for_reading(Oid relid)
{
	return query_plan(psprintf("SELECT FROM %s", quote_relation(relid)), NULL)->relationOids;
}
