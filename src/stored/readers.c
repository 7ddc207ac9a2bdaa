/*
 * Finds who reads a hierarchy's tables.
 *
 * Sources are stored by name, so PostgreSQL knows of no dependency. To analyze every definition
 * would be slow, and would wait for the locks of unrelated tables. So we analyze just those whose
 * arguments hold the name of one of the tables, or of a view on it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/compat.h"
#include "pg/excluded_value.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object.h"
#include "stored/check.h"
#include "stored/measure_table.h"
#include "stored/readers.h"
#include "stored/sources.h"

/* Gives a hierarchy's id and name, and one of its measures or NULL. */
#define MENTIONS_OF_TABLES                                                                                   \
	"WITH RECURSIVE reached (relid) AS (SELECT unnest($1::oid[]) UNION "                                     \
	"SELECT ev_class FROM reached JOIN pg_depend ON (refclassid, refobjid) = ('pg_class'::regclass, relid) " \
	"JOIN pg_rewrite w ON (w.tableoid, w.oid) = (classid, objid)), "                                         \
	"names AS MATERIALIZED (SELECT lower(replace(relname, '\"', '\"\"')) AS name "                           \
	"FROM reached JOIN pg_class ON oid = relid) "                                                            \
	"SELECT o.id, format('%I.%I', schema_name, object_name), measure_type "                                  \
	"FROM (SELECT object_id, NULL, to_jsonb(h) FROM hierroll.stored_hierarchy h UNION ALL "                  \
	"SELECT object_id, measure_type, to_jsonb(m) - 'target_name' FROM hierroll.stored_measure m) "           \
	"part (object_id, measure_type, arguments) JOIN hierroll.stored_object o ON o.id = object_id "           \
	"WHERE EXISTS (SELECT FROM jsonb_each_text(arguments), names "                                           \
	"WHERE strpos(lower(value COLLATE \"C\"), names.name) > 0) ORDER BY 2, 3 NULLS FIRST"

/* What is about to go. */
typedef struct Removal
{
	const StoredObject *object;
	const char *measure_type; /* NULL for the whole hierarchy */
	List *tables;
	bool table_stays; /* just the measure's rows go */
} Removal;

typedef struct Reader
{
	const Removal *removal;
	const char *hierarchy;
	const char *measure_type; /* NULL for its nodes and edges */

	/* The results. */
	const StoredObject *object;
	bool reads;
} Reader;

static bool
reads_removed_rows(const StoredHierarchy *stored, const Removal *removal)
{
	List *sources = sources_list(stored);
	ListCell *cell;

	if (list_length(list_difference_oid(sources, removal->tables)) == list_length(sources))
		return false;
	if (!removal->table_stays)
		return true;
	foreach (cell, source_queries(stored))
		if (!query_excludes_value(lfirst(cell), linitial_oid(removal->tables), "measure_type",
								  removal->measure_type))
			return true;
	return false;
}

static void
analyze_reader(void *argument)
{
	Reader *reader = argument;
	StoredHierarchy *stored = stored_hierarchy_load(object_find(reader->hierarchy, KIND_HIERARCHY));
	SavedRole saved = owner_enter_to_inspect(stored->object);

	reader->object = stored->object;
	stored_hierarchy_check(stored);
	if (reader->measure_type != NULL)
		stored_measure_check(stored, stored_measure_find(stored, reader->measure_type, false));
	reader->reads = reads_removed_rows(stored, reader->removal);
	owner_leave(saved);
}

static const char *
hint_for_reader(const Reader *reader)
{
	const char *hierarchy = quote_literal_cstr(object_qualified_name(reader->object));
	Oid owner = reader->object->owner;

	return psprintf(
		"%s replace it with one that %s, or run: CALL hierroll.%s",
		has_privs_of_role(GetUserId(), owner)
			? "First"
			: psprintf("Have role \"%s\" first", GetUserNameFromId(owner, false)),
		reader->removal->table_stays
			? psprintf("leaves its rows out, as a condition on %s.measure_type can",
					   quote_identifier(get_rel_name(linitial_oid(reader->removal->tables))))
			: "reads something else",
		reader->measure_type
			? psprintf("drop_measure(%s, %s)", hierarchy, quote_literal_cstr(reader->measure_type))
			: psprintf("drop_hierarchy(%s)", hierarchy));
}

static NORETURN void
refuse_removal(const Reader *reader, const char *action)
{
	const Removal *removal = reader->removal;

	ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
			removal->measure_type
				? errmsg("cannot %s measure \"%s\" of hierarchy \"%s\"", action,
						 removal->measure_type, removal->object->name)
				: errmsg("cannot %s hierarchy \"%s\"", action, removal->object->name),
			reader->measure_type ? errdetail("Measure \"%s\" of hierarchy \"%s\" reads it.",
											 reader->measure_type, reader->object->name)
								 : errdetail("Hierarchy \"%s\" reads it.", reader->object->name),
			errhint("%s", hint_for_reader(reader)));
}

static bool
goes_too(const Removal *removal, int32 id, const char *measure_type)
{
	return id == removal->object->id &&
		   (removal->measure_type == NULL ||
			(measure_type != NULL && strcmp(measure_type, removal->measure_type) == 0));
}

static void
check_is_not_read(const Removal *removal, const char *action)
{
	List *relids = NIL;
	List *mentions;
	ListCell *cell;

	foreach (cell, removal->tables)
		relids = lappend(relids, psprintf("%u", lfirst_oid(cell)));
	mentions = catalog_query(MENTIONS_OF_TABLES, strings_to_array_literal(relids));
	foreach (cell, mentions)
	{
		char **row = lfirst(cell);
		Reader reader = {removal, row[1], row[2]};

		/* One that is out of order reads nothing, and must not keep others from being dropped. */
		if (!goes_too(removal, pg_strtoint32(row[0]), row[2]))
			attempt_and_undo(analyze_reader, &reader);
		if (reader.reads)
			refuse_removal(&reader, action);
	}
}

void
check_measure_is_not_read(const StoredHierarchy *stored, const StoredMeasure *measure,
						  const char *action)
{
	TableName table = measure_table_name(stored, measure);
	Oid relid = created_relation_on_record(stored->object, table.schema, table.name);
	Removal removal = {stored->object, measure->type, list_make1_oid(relid),
					   measure_table_outlasts(stored, measure)};

	if (!OidIsValid(relid))
		return;

	/* Whoever is defining a reader just now has a lock on the table. */
	if (!removal.table_stays)
		created_table_lock_to_drop(stored->object, relid);
	check_is_not_read(&removal, action);
}

void
check_hierarchy_is_not_read(const StoredObject *object)
{
	Removal removal = {object, .tables = created_relations_list(object)};
	ListCell *cell;

	foreach (cell, removal.tables)
		LockRelationOid(lfirst_oid(cell), AccessExclusiveLock);
	check_is_not_read(&removal, "drop");
}
