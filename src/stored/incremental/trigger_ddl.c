/* Creates, recognises and drops the triggers of watches. The trigger itself is in log_trigger.c. */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/partition.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/incremental/trigger_ddl.h"

#define WRITE_EVENTS (TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE)

/*
 * Only row triggers see logical replication and writes straight to a partition. None names its
 * columns in UPDATE OF, which would keep them from being dropped.
 */
static const struct
{
	const char *name;
	int16 type;
} roles[] = {
	[WATCH_FACTS] = {"facts", WRITE_EVENTS | TRIGGER_TYPE_ROW},
	[WATCH_SHAPE] = {"shape", WRITE_EVENTS | TRIGGER_TYPE_ROW},
	[WATCH_TRUNCATE] = {"truncate", TRIGGER_TYPE_TRUNCATE},
	[WATCH_STORED] = {"stored", WRITE_EVENTS | TRIGGER_TYPE_TRUNCATE},
	[WATCH_STATE_TABLE] = {"tally", WRITE_EVENTS | TRIGGER_TYPE_TRUNCATE},
};

const char *
watch_role_name(WatchRole role)
{
	return roles[role].name;
}

bool
watch_role_is_known(const char *name)
{
	for (WatchRole role = 0; role < lengthof(roles); role++)
		if (strcmp(name, roles[role].name) == 0)
			return true;
	return false;
}

/* Other access methods may refuse writes to a table that has an AFTER trigger. */
bool
relation_can_be_watched(Relation relation)
{
	return relation->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ||
		   (relation->rd_rel->relkind == RELKIND_RELATION &&
			relation->rd_rel->relam == HEAP_TABLE_AM_OID);
}

/* A partition that is a source itself also has its parents' row triggers, under their names. */
static char *
trigger_name(const Watch *watch)
{
	char *name = psprintf("hierroll_%d_%s", watch->object->id, watch_role_name(watch->role));

	if (!get_rel_relispartition(watch->relid))
		return name;
	return psprintf("%s_%d", name, list_length(get_partition_ancestors(watch->relid)));
}

static List *
trigger_arguments(const Watch *watch)
{
	List *arguments =
		list_make2(pstrdup(watch->object->id_text), pstrdup(watch_role_name(watch->role)));

	return watch_is_on_source(watch) ? list_concat(arguments, watch->columns) : arguments;
}

static bool
trigger_is_intact(const Watch *watch, const Trigger *trigger)
{
	List *arguments = trigger_arguments(watch);
	List *function = list_make2(makeString("hierroll"), makeString("log_change"));

	if (trigger->tgenabled != TRIGGER_FIRES_ALWAYS || trigger->tgtype != roles[watch->role].type ||
		trigger->tgnattr > 0 || trigger->tgqual != NULL || trigger->tgdeferrable ||
		trigger->tgnargs != list_length(arguments) ||
		trigger->tgfoid != LookupFuncName(function, 0, NULL, false))
		return false;
	for (int i = 0; i < trigger->tgnargs; i++)
		if (strcmp(trigger->tgargs[i], list_nth(arguments, i)) != 0)
			return false;
	return true;
}

Oid
watch_find_trigger(const Watch *watch, Relation relation)
{
	const char *name = trigger_name(watch);

	/* Looking things up can rebuild the relation's own copy. */
	const TriggerDesc *all = CopyTriggerDesc(relation->trigdesc);

	if (all == NULL)
		return InvalidOid;
	for (int i = 0; i < all->numtriggers; i++)
		if (strcmp(all->triggers[i].tgname, name) == 0 &&
			trigger_is_intact(watch, &all->triggers[i]))
			return all->triggers[i].tgoid;
	return InvalidOid;
}

static Oid
find_trigger_on(const Watch *watch, Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);
	Oid trigger = watch_find_trigger(watch, relation);

	relation_close(relation, NoLock);
	return trigger;
}

static void
create_trigger(const Watch *watch, Oid relid)
{
	int16 type = roles[watch->role].type;
	const char *name = quote_identifier(trigger_name(watch));
	List *arguments = trigger_arguments(watch);
	List *events = NIL;
	ListCell *cell;

	if (!owns_relation(relid, GetUserId()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of table %s to track its changes", quote_relation(relid)),
				errhint("Call hierroll.track_changes as a role that has the rights of both the "
						"hierarchy's owner and the table's."));
	foreach (cell, arguments)
		lfirst(cell) = quote_literal_cstr(lfirst(cell));
	if (type & WRITE_EVENTS)
		events = lappend(events, "INSERT OR UPDATE OR DELETE");
	if (type & TRIGGER_TYPE_TRUNCATE)
		events = lappend(events, "TRUNCATE");

	run_ddl("CREATE OR REPLACE TRIGGER %s AFTER %s ON %s FOR EACH %s "
			"EXECUTE FUNCTION hierroll.log_change(%s)",
			name, join_strings(events, " OR "), quote_relation(relid),
			TRIGGER_FOR_ROW(type) ? "ROW" : "STATEMENT", join_strings(arguments, ", "));
	run_ddl("ALTER TABLE %s ENABLE ALWAYS TRIGGER %s", quote_relation(relid), name);
}

static bool
all_can_be_watched(const List *relids)
{
	bool can = true;
	ListCell *cell;

	foreach (cell, relids)
	{
		Relation relation = relation_open(lfirst_oid(cell), AccessShareLock);

		can &= relation_can_be_watched(relation);
		relation_close(relation, NoLock);
	}
	return can;
}

List *
watch_install(const Watch *watch)
{
	List *relids = get_rel_relkind(watch->relid) == RELKIND_PARTITIONED_TABLE
					   ? find_all_inheritors(watch->relid, AccessShareLock, NULL)
					   : list_make1_oid(watch->relid);
	bool cloned = TRIGGER_FOR_ROW(roles[watch->role].type);
	List *triggers = NIL;
	ListCell *cell;

	if (!all_can_be_watched(relids))
		return NIL;
	foreach (cell, relids)
	{
		if (!OidIsValid(find_trigger_on(watch, lfirst_oid(cell))))
			create_trigger(watch, cloned ? watch->relid : lfirst_oid(cell));
		triggers = lappend_oid(triggers, find_trigger_on(watch, lfirst_oid(cell)));
	}
	return triggers;
}

/* Returns rows of trigger, table and role. We go by the arguments, since names can change. */
static List *
existing_triggers(const StoredObject *object)
{
	return catalog_query("SELECT t.oid, t.tgrelid, argument[2] "
						 "FROM pg_depend d JOIN pg_trigger t ON t.oid = d.objid, "
						 "string_to_array(encode(t.tgargs, 'escape'), '\\000') argument "
						 "WHERE d.classid = 'pg_trigger'::regclass "
						 "AND d.refclassid = 'pg_proc'::regclass "
						 "AND d.refobjid = 'hierroll.log_change'::regproc "
						 "AND t.tgparentid = 0 AND argument[1] = $1 ORDER BY t.tgrelid",
						 object->id_text);
}

List *
watched_tables(const StoredObject *object, WatchRole role)
{
	List *triggers = existing_triggers(object);
	List *relids = NIL;
	ListCell *cell;

	foreach (cell, triggers)
	{
		char **row = lfirst(cell);

		if (strcmp(row[2], watch_role_name(role)) == 0)
			relids = lappend_oid(relids, atooid(row[1]));
	}
	return relids;
}

void
watches_remove(const StoredObject *object, const List *kept_triggers)
{
	List *triggers = existing_triggers(object);
	ListCell *cell;

	foreach (cell, triggers)
	{
		char **row = lfirst(cell);
		ObjectAddress trigger = {TriggerRelationId, atooid(row[0])};
		Relation table;

		if (list_member_oid(kept_triggers, trigger.objectId))
			continue;

		/* The table may be dropped during the wait for its lock. */
		table = try_relation_open(atooid(row[1]), AccessExclusiveLock);
		if (table == NULL)
			continue;
		relation_close(table, NoLock);
		performDeletion(&trigger, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
		CommandCounterIncrement();
	}
}
