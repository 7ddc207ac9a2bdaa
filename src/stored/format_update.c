/*
 * Adapts the relations of older hierarchies from their stored arguments, so that nobody has to
 * retype a definition.
 *
 * The update script does this for all hierarchies. A refresh does it for one that was restored from
 * an older dump, or whose sources were missing during the update.
 */
#include "postgres.h"

#include "commands/extension.h"

#include "pg/attempt.h"
#include "pg/call.h"
#include "registry/catalog.h"
#include "registry/lend_create.h"
#include "registry/object.h"
#include "stored/check.h"
#include "stored/ddl/ddl.h"
#include "stored/format_update.h"
#include "stored/group_match.h"
#include "stored/incremental/measures/state_table.h"
#include "stored/incremental/track_changes.h"
#include "stored/stored_tables.h"

static void
index_state_table(const StoredHierarchy *stored, Oid relid)
{
	List *groups = group_columns(stored, relid, false);
	StoredTable table = {relid, list_concat(measure_table_columns(stored, NULL), groups)};
	Oid state_table = state_table_find(&table);

	if (OidIsValid(state_table) && stored->tracked)
	{
		group_index_drop(state_table);
		group_index_create(state_table, groups);
	}
}

/* The first format labelled a node with its whole id, also where that is a path. */
static void
keep_whole_labels(StoredHierarchy *stored)
{
	stored->label = stored->spec.id;
	catalog_query("UPDATE hierroll.stored_hierarchy SET label = id WHERE object_id = $1::int",
				  stored->object->id_text);
}

static void
adapt_relations(void *argument)
{
	StoredHierarchy stored = *(StoredHierarchy *) argument;
	List *lent;
	ListCell *cell;

	/* A table that has been renamed may yet be renamed back, so none is made anew. */
	node_table_find(&stored);
	measure_table_find(&stored, NULL);
	foreach (cell, stored.measures)
		measure_table_find(&stored, lfirst(cell));

	stored_hierarchy_check(&stored);
	lent = create_right_lend(stored.object);
	ddl_define_hierarchy(&stored);
	foreach (cell, stored.measures)
		index_state_table(&stored, measure_table_find(&stored, lfirst(cell)));
	if (stored.tracked)
		tracking_make_state(&stored);
	create_right_take_back(stored.object, lent);
	if (stored.format == 1 && stored.shape->id_is_path && stored.label == NULL)
		keep_whole_labels(argument);
	catalog_query("UPDATE hierroll.stored_hierarchy SET format = $2::int WHERE object_id = $1::int",
				  stored.object->id_text, CppAsString2(HIERARCHY_FORMAT));
}

static void
warn_not_updated(const char *name, const ErrorData *error)
{
	ereport(WARNING, errcode(error->sqlerrcode),
			errmsg("the tables and views of hierarchy \"%s\" are still those of an earlier version",
				   name),
			errdetail("The cause is: %s.", error->message),
			errhint("The first refresh after that is put right will update them."));
}

void
hierarchy_update_format(StoredHierarchy *stored)
{
	const ErrorData *error;

	Assert(stored->shape == NULL);
	if (stored->format == HIERARCHY_FORMAT)
		return;
	error = attempt(adapt_relations, stored);
	if (error != NULL)
		warn_not_updated(stored->object->name, error);
}

static void
update_hierarchy_named(void *name)
{
	StoredHierarchy *stored = stored_hierarchy_load(object_open(name, KIND_HIERARCHY, true));
	SavedRole saved = stored_hierarchy_enter(stored);

	hierarchy_update_format(stored);
	owner_leave(saved);
}

/* This needs neither the owner nor the sources, so it is done even where the rest must wait. */
static void
secure_relations(const char *name)
{
	catalog_query(
		"SELECT hierroll.secure_relations(array_agg(relation::oid), true, true) "
		"FROM hierroll.created_relation r JOIN hierroll.stored_object o ON o.id = object_id "
		"WHERE format('%I.%I', o.schema_name, object_name) = $1",
		name);
}

static Datum
update_hierarchy_job(FunctionCallInfo fcinfo)
{
	char *name = required_text(fcinfo, "name");
	const ErrorData *error;

	if (!creating_extension)
		elog(ERROR, "only an update script may update a hierarchy's format");

	/* What is made here belongs to the hierarchy's owner, and must not join the extension. */
	creating_extension = false;
	secure_relations(name);
	error = attempt(update_hierarchy_named, name);
	creating_extension = true;
	if (error != NULL)
		warn_not_updated(name, error);
	PG_RETURN_VOID();
}

/* Only the update script declares this, for as long as it runs. */
SQL_FUNCTION(hierroll_update_hierarchy);
Datum
hierroll_update_hierarchy(PG_FUNCTION_ARGS)
{
	return call_as_job(fcinfo, update_hierarchy_job);
}
