/* Creates, recognises and drops the triggers of watches. The trigger itself is in log_trigger.c. */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/tablecmds.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/citus.h"
#include "pg/compat.h"
#include "pg/ddl.h"
#include "pg/lock_retry.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "stored/incremental/watch/logging_trigger.h"
#include "stored/incremental/watch/trigger_ddl.h"

#define WRITE_EVENTS (TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE)

/* All triggers that call our function, but for clones and those on temporary tables. */
#define OUR_TRIGGERS                                                                               \
	"FROM pg_depend d JOIN pg_trigger t ON t.oid = d.objid JOIN pg_class c ON c.oid = t.tgrelid, " \
	"string_to_array(encode(t.tgargs, 'escape'), '\\000') argument "                               \
	"WHERE d.classid = 'pg_trigger'::regclass AND d.refclassid = 'pg_proc'::regclass "             \
	"AND d.refobjid = 'hierroll.log_change'::regproc "                                             \
	"AND t.tgparentid = 0 AND c.relpersistence <> 't' "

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

bool
watch_role_find(const char *name, WatchRole *role)
{
	for (*role = 0; *role < lengthof(roles); (*role)++)
		if (strcmp(name, roles[*role].name) == 0)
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

static List *
trigger_arguments(const Watch *watch)
{
	List *arguments = list_make2(pstrdup(watch->object->id_text), pstrdup(roles[watch->role].name));

	return watch_is_on_source(watch) ? list_concat(arguments, watch->columns) : arguments;
}

static bool
trigger_is_intact(const Watch *watch, const Trigger *trigger)
{
	List *arguments = trigger_arguments(watch);

	if (trigger->tgenabled != TRIGGER_FIRES_ALWAYS || trigger->tgtype != roles[watch->role].type ||
		trigger->tgnattr > 0 || trigger->tgqual != NULL || trigger->tgdeferrable ||
		trigger->tgnargs != list_length(arguments))
		return false;
	for (int i = 0; i < trigger->tgnargs; i++)
		if (strcmp(trigger->tgargs[i], list_nth(arguments, i)) != 0)
			return false;
	return true;
}

/* Returns those of the relation's Triggers that have the watch's hierarchy and role. */
static List *
triggers_on(const Watch *watch, Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);

	/* Looking things up can rebuild the relation's own copy. */
	const TriggerDesc *all = CopyTriggerDesc(relation->trigdesc);
	Oid function = LookupFuncName(list_make2(makeString("hierroll"), makeString("log_change")), 0,
								  NULL, false);
	bool wants_clone = relid != watch->relid && TRIGGER_FOR_ROW(roles[watch->role].type);
	List *triggers = NIL;

	relation_close(relation, NoLock);
	if (all == NULL)
		return NIL;
	for (int i = 0; i < all->numtriggers; i++)
	{
		Trigger *trigger = &all->triggers[i];

		if (trigger->tgfoid == function && trigger->tgisclone == wants_clone &&
			trigger->tgnargs >= WATCH_FIRST_COLUMN &&
			strcmp(trigger->tgargs[WATCH_OBJECT_ID], watch->object->id_text) == 0 &&
			strcmp(trigger->tgargs[WATCH_ROLE], roles[watch->role].name) == 0)
			triggers = lappend(triggers, trigger);
	}
	return triggers;
}

/* A partition has a clone from each table above it that is a source. */
Oid
watch_find_trigger(const Watch *watch, Oid relid)
{
	List *triggers = triggers_on(watch, relid);
	ListCell *cell;

	foreach (cell, triggers)
	{
		const Trigger *trigger = lfirst(cell);

		if (trigger_is_intact(watch, trigger) &&
			(!trigger->tgisclone ||
			 trigger_origin(trigger->tgoid) == watch_find_trigger(watch, watch->relid)))
			return trigger->tgoid;
	}
	return InvalidOid;
}

bool
watch_is_disabled(const Watch *watch, Oid relid)
{
	List *triggers = triggers_on(watch, relid);
	ListCell *cell;

	foreach (cell, triggers)
		if (((Trigger *) lfirst(cell))->tgenabled == TRIGGER_DISABLED)
			return true;
	return false;
}

/* Returns the trigger's columns if they include the watch's and can all be logged; else NIL. */
static List *
wider_columns(const Watch *watch, const Trigger *trigger)
{
	List *columns = NIL;
	int matched = 0;

	for (int i = WATCH_FIRST_COLUMN; i < trigger->tgnargs; i++)
	{
		AttrNumber column = get_attnum(watch->relid, trigger->tgargs[i]);

		if (column <= 0 || get_attgenerated(watch->relid, column) == 'v')
			return NIL;
		if (matched < list_length(watch->columns) &&
			strcmp(trigger->tgargs[i], list_nth(watch->columns, matched)) == 0)
			matched++;
		columns = lappend(columns, trigger->tgargs[i]);
	}
	return matched == list_length(watch->columns) ? columns : NIL;
}

void
watches_keep_logged_columns(const List *watches)
{
	ListCell *cell;

	foreach (cell, watches)
	{
		Watch *watch = lfirst(cell);
		List *triggers = watch->role == WATCH_FACTS ? triggers_on(watch, watch->relid) : NIL;
		List *columns = list_length(triggers) == 1 ? wider_columns(watch, linitial(triggers)) : NIL;

		if (columns != NIL)
			watch->columns = columns;
	}
}

/* Returns rows of OID, table, role and name. We go by the arguments, since names can change. */
static List *
existing_triggers(const StoredObject *object)
{
	return catalog_query("SELECT t.oid, t.tgrelid, argument[2], t.tgname " OUR_TRIGGERS
						 "AND argument[1] = $1 ORDER BY t.tgrelid",
						 object->id_text);
}

/*
 * Returns the name of the trigger to replace, or a new one. Partitions take on the names of their
 * table's row triggers, and one source may be attached to another, so no two of those are alike.
 */
static const char *
trigger_name(const Watch *watch, Oid relid)
{
	List *replaced = triggers_on(watch, relid);
	char *first = psprintf("hierroll_%d_%s", watch->object->id, roles[watch->role].name);
	char *name = first;
	List *taken = NIL;
	List *existing;
	ListCell *cell;

	if (replaced != NIL)
		return ((Trigger *) linitial(replaced))->tgname;
	if (!TRIGGER_FOR_ROW(roles[watch->role].type))
		return name;
	existing = existing_triggers(watch->object);
	foreach (cell, existing)
		taken = lappend(taken, makeString(((char **) lfirst(cell))[3]));
	for (int number = 2; list_member(taken, makeString(name)); number++)
		name = psprintf("%s_%d", first, number);
	return name;
}

static List *
table_and_partitions(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_PARTITIONED_TABLE
			   ? find_all_inheritors(relid, AccessShareLock, NULL)
			   : list_make1_oid(relid);
}

/* A row trigger is made and dropped together with its clones. */
static void
lock_with_partitions(Oid relid, LOCKMODE mode)
{
	List *relids;
	ListCell *cell;

	lock_without_waiting(relid, mode);
	relids = table_and_partitions(relid);
	foreach (cell, relids)
		lock_without_waiting(lfirst_oid(cell), mode);
}

/* A statement that is running would go on writing without the new trigger. */
static void
check_not_in_use(Oid relid)
{
	List *relids = table_and_partitions(relid);
	ListCell *cell;

	foreach (cell, relids)
	{
		Relation relation = relation_open(lfirst_oid(cell), NoLock);

		CheckTableNotInUse(relation, "track");
		relation_close(relation, NoLock);
	}
}

static void
create_trigger(const Watch *watch, Oid relid)
{
	int16 type = roles[watch->role].type;
	const char *name;
	List *arguments = trigger_arguments(watch);
	List *events = NIL;
	ListCell *cell;

	if (!owns_relation(relid, GetUserId()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of table %s to track its changes", quote_relation(relid)),
				errhint("Call hierroll.track_changes as a role that has the rights of both the "
						"hierarchy's owner and the table's."));
	lock_with_partitions(relid, ShareRowExclusiveLock);
	check_not_in_use(relid);
	name = quote_identifier(trigger_name(watch, relid));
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
	logging_trigger_add(watch->object, watch_find_trigger(watch, relid));
}

static bool
all_can_be_watched(const List *relids)
{
	bool can = true;
	ListCell *cell;

	foreach (cell, relids)
	{
		Relation relation = relation_open(lfirst_oid(cell), AccessShareLock);

		can &= relation_can_be_watched(relation) && !is_citus_table(lfirst_oid(cell));
		relation_close(relation, NoLock);
	}
	return can;
}

List *
watch_install(const Watch *watch, bool on_new_partitions)
{
	List *relids = table_and_partitions(watch->relid);
	bool cloned = TRIGGER_FOR_ROW(roles[watch->role].type);
	bool on_all;
	List *triggers = NIL;
	ListCell *cell;

	if (!all_can_be_watched(relids))
		return NIL;
	on_all = cloned || on_new_partitions || !OidIsValid(watch_find_trigger(watch, watch->relid));
	foreach (cell, relids)
	{
		if (on_all && !OidIsValid(watch_find_trigger(watch, lfirst_oid(cell))))
			create_trigger(watch, cloned ? watch->relid : lfirst_oid(cell));
		triggers = lappend_oid(triggers, watch_find_trigger(watch, lfirst_oid(cell)));
	}
	return triggers;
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

		if (strcmp(row[2], roles[role].name) == 0)
			relids = lappend_oid(relids, atooid(row[1]));
	}
	return relids;
}

/* Takes rows that begin with a trigger and its table. */
static void
drop_triggers(void *rows)
{
	ListCell *cell;

	foreach (cell, (List *) rows)
	{
		char **row = lfirst(cell);
		ObjectAddress trigger = {TriggerRelationId, atooid(row[0])};

		lock_with_partitions(atooid(row[1]), AccessExclusiveLock);

		/* It may have been dropped, or its table, during the wait for the lock. */
		if (getObjectDescription(&trigger, true) != NULL)
			performDeletion(&trigger, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
		CommandCounterIncrement();
	}
}

void
watches_remove(const StoredObject *object, const List *kept_triggers)
{
	List *triggers = existing_triggers(object);
	ListCell *cell;

	foreach (cell, triggers)
		if (list_member_oid(kept_triggers, atooid(((char **) lfirst(cell))[0])))
			triggers = foreach_delete_current(triggers, cell);
	retry_until_locked(drop_triggers, triggers);
	logging_triggers_remove(object, kept_triggers);
}

void
orphan_triggers_remove(Oid relid)
{
	retry_until_locked(
		drop_triggers,
		catalog_query(
			"SELECT t.oid, t.tgrelid " OUR_TRIGGERS
			"AND t.tgrelid IN (SELECT $1::oid UNION SELECT relid FROM pg_partition_tree($1::oid)) "
			"AND NOT EXISTS (SELECT FROM hierroll.stored_hierarchy "
			"WHERE object_id::text = argument[1])",
			psprintf("%u", relid)));
}
