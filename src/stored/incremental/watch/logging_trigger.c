/* Keeps the list of the triggers that may log, and each session's cache of it. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_trigger.h"
#include "utils/fmgroids.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "registry/catalog.h"
#include "stored/incremental/watch/logging_trigger.h"

enum
{
	COLUMN_OBJECT_ID = 1,
	COLUMN_TRIGGER
};

typedef struct ListedTrigger
{
	int32 object_id;
	Oid trigger;
	Oid origin; /* not part of the key */
} ListedTrigger;

/* The cache has only triggers that were found listed, so being out of date loses no change. */
static HTAB *cache;
static Oid cached_table;

HeapTuple
trigger_catalog_row(Oid trigger)
{
	Relation catalog = table_open(TriggerRelationId, AccessShareLock);
	HeapTuple row = get_catalog_object_by_oid(catalog, Anum_pg_trigger_oid, trigger);

	if (row == NULL)
		elog(ERROR, "could not find trigger %u", trigger);
	table_close(catalog, AccessShareLock);
	return row;
}

Oid
trigger_origin(Oid trigger)
{
	Oid parent = ((Form_pg_trigger) GETSTRUCT(trigger_catalog_row(trigger)))->tgparentid;

	return OidIsValid(parent) ? trigger_origin(parent) : trigger;
}

static Oid
find_table(void)
{
	return get_relname_relid("logging_trigger", get_namespace_oid("hierroll", false));
}

/* With a valid OID, it reads only that trigger's row. */
static List *
read_triggers(int32 object_id, Oid trigger)
{
	Relation table = table_open(find_table(), AccessShareLock);
	Oid index = primary_key_index(table);
	List *triggers = NIL;
	SnapshotData dirty;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;
	bool is_null;

	InitDirtySnapshot(dirty);
	ScanKeyInit(&keys[0], COLUMN_OBJECT_ID, BTEqualStrategyNumber, F_INT4EQ,
				Int32GetDatum(object_id));
	ScanKeyInit(&keys[1], COLUMN_TRIGGER, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(trigger));
	scan = systable_beginscan(table, index, OidIsValid(index), &dirty, OidIsValid(trigger) ? 2 : 1,
							  keys);
	while ((row = systable_getnext(scan)) != NULL)
		triggers = lappend_oid(
			triggers,
			DatumGetObjectId(heap_getattr(row, COLUMN_TRIGGER, RelationGetDescr(table), &is_null)));
	systable_endscan(scan);
	table_close(table, AccessShareLock);
	return triggers;
}

static void
forget_all(Datum argument, int catalog_cache, uint32 hash)
{
	cached_table = InvalidOid;
}

static void
forget_if_changed(Datum argument, Oid relid)
{
	if (!OidIsValid(relid) || relid == cached_table)
		cached_table = InvalidOid;
}

static void
start_cache(Oid table)
{
	HASHCTL sizes = {.keysize = offsetof(ListedTrigger, origin),
					 .entrysize = sizeof(ListedTrigger)};
	HTAB *old = cache;

	cache = hash_create("hierroll logging triggers", 16, &sizes, HASH_ELEM | HASH_BLOBS);
	cached_table = table;
	if (old != NULL)
		hash_destroy(old);
	else
	{
		CacheRegisterRelcacheCallback(forget_if_changed, 0);

		/* A hierarchy that goes with its schema loses its rows by a cascade. */
		CacheRegisterSyscacheCallback(NAMESPACEOID, forget_all, 0);
	}
}

Oid
logging_origin(int32 object_id, Oid trigger, Relation relation)
{
	ListedTrigger key = {object_id, trigger};
	ListedTrigger *listed;

	if (!OidIsValid(cached_table))
	{
		Oid table = find_table();

		/* Until ALTER EXTENSION UPDATE, a session with the old library may rely on any trigger. */
		if (!OidIsValid(table))
			return RelationIsPermanent(relation) ? trigger_origin(trigger) : InvalidOid;
		start_cache(table);
	}
	listed = hash_search(cache, &key, HASH_FIND, NULL);
	if (listed != NULL)
		return listed->origin;
	key.origin = trigger_origin(trigger);
	if (read_triggers(object_id, key.origin) == NIL)
		return InvalidOid;
	*(ListedTrigger *) hash_search(cache, &key, HASH_ENTER, NULL) = key;
	return key.origin;
}

List *
logging_triggers(int32 object_id)
{
	List *triggers = read_triggers(object_id, InvalidOid);

	list_sort(triggers, list_oid_cmp);
	return triggers;
}

void
logging_trigger_add(const StoredObject *object, Oid trigger)
{
	catalog_query("INSERT INTO hierroll.logging_trigger VALUES ($1::int, $2::oid) "
				  "ON CONFLICT DO NOTHING",
				  object->id_text, psprintf("%u", trigger));
}

void
logging_triggers_remove(const StoredObject *object, const List *kept_triggers)
{
	List *removed = list_difference_oid(logging_triggers(object->id), kept_triggers);
	ListCell *cell;

	foreach (cell, removed)
		catalog_query(
			"DELETE FROM hierroll.logging_trigger WHERE object_id = $1::int AND trigger = $2::oid",
			object->id_text, psprintf("%u", lfirst_oid(cell)));
	if (removed != NIL)
		CacheInvalidateRelcacheByRelid(find_table());
}
