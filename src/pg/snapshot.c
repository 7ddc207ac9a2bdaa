/* Locks tables for reading, and checks that a snapshot can see their rows. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/pg_class.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/query.h"
#include "pg/quote.h"
#include "pg/snapshot.h"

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

void
check_snapshot_covers(const List *relids)
{
	ListCell *cell;

	foreach (cell, relids)
	{
		char kind = get_rel_relkind(lfirst_oid(cell));
		Relation relation;

		if (kind != RELKIND_RELATION && kind != RELKIND_MATVIEW)
			continue;
		relation = relation_open(lfirst_oid(cell), AccessShareLock);
		if (!snapshot_sees_storage(relation))
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access to table \"%s\"",
					   RelationGetRelationName(relation)),
				errdetail("It was created, truncated or rewritten after the snapshot was taken."),
				errhint("Retry the transaction."));
		relation_close(relation, NoLock);
	}
}

List *
lock_for_reading(Oid relid)
{
	return query_plan(psprintf("SELECT FROM %s", quote_relation(relid)), NULL)->relationOids;
}
