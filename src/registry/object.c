/* Finds, locks, adds and removes the rows of hierroll.stored_object. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_authid_d.h"
#include "common/pg_prng.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/lock.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "pg/compat.h"
#include "pg/version.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/cron_job.h"
#include "registry/object.h"
#include "registry/object_settings.h"
#include "registry/owner.h"

/* Parsing cuts an identifier to between 60 and 63 bytes, so a name this short is whole. */
#define MAX_NAME_LENGTH (NAMEDATALEN - 1 - MAX_MULTIBYTE_CHAR_LEN)

/* Sets our advisory locks apart from those that SQL can take, which have 1 or 2 here. */
#define OBJECT_LOCK_SPACE 0x6872

/* Where a name without a schema is looked for. */
typedef enum Search
{
	SEARCH_PATH,
	SEARCH_PATH_FIRST,
	SEARCH_ALL_ALIKE
} Search;

ObjectName
object_name_split(const char *name)
{
	List *parts;

	if (!SplitIdentifierString(pstrdup(name), '.', &parts) || parts == NIL ||
		list_length(parts) > 2 || *(char *) llast(parts) == '\0')
		ereport(
			ERROR, errcode(ERRCODE_INVALID_NAME), errmsg("invalid name \"%s\"", name),
			errhint(
				"Write name or schema.name, with double quotes around a part that holds spaces or dots."));
	return (ObjectName){list_length(parts) == 2 ? linitial(parts) : NULL, llast(parts)};
}

static ObjectName
checked_name(const char *name)
{
	ObjectName parsed = object_name_split(name);

	if (strlen(parsed.object) > MAX_NAME_LENGTH)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG), errmsg("name \"%s\" is too long", name),
				errhint("Use at most %d bytes.", MAX_NAME_LENGTH));
	return parsed;
}

/* is_ancestor comes here before an update too, so this reads only what every release has. */
static List *
objects_named(ObjectName name)
{
	List *rows = catalog_query(
		"SELECT id, kind, name, schema_name, owner::oid, settings FROM hierroll.stored_object "
		"WHERE object_name = $1 AND ($2 IS NULL OR schema_name = $2) ORDER BY schema_name",
		name.object, name.schema);
	List *objects = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		StoredObject *object = palloc(sizeof(StoredObject));

		*object = (StoredObject){.id = pg_strtoint32(row[0]),
								 .id_text = row[0],
								 .kind = kind_by_name(row[1]),
								 .name = row[2],
								 .schema_name = row[3],
								 .object_name = name.object,
								 .owner = atooid(row[4]),
								 .settings = row[5]};
		if (GetUserNameFromId(object->owner, true) == NULL)
			object->owner = InvalidOid;
		objects = lappend(objects, object);
	}
	return objects;
}

static StoredObject *
first_on_search_path(List *objects)
{
	List *path = fetch_search_path(false);
	ListCell *schema;
	ListCell *cell;

	foreach (schema, path)
		foreach (cell, objects)
		{
			StoredObject *object = lfirst(cell);

			if (get_namespace_oid(object->schema_name, true) == lfirst_oid(schema))
				return object;
		}
	return NULL;
}

static StoredObject *
look_up(ObjectName name, Search search)
{
	List *objects = objects_named(name);

	if (name.schema == NULL && search != SEARCH_ALL_ALIKE)
	{
		StoredObject *visible = first_on_search_path(objects);

		if (visible != NULL || search == SEARCH_PATH)
			return visible;
	}
	if (list_length(objects) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_ALIAS),
				errmsg("name \"%s\" is ambiguous", name.object),
				errdetail("It could be %s or %s.", object_qualified_name(linitial(objects)),
						  object_qualified_name(lsecond(objects))),
				errhint("Write the name with its schema."));
	return objects ? linitial(objects) : NULL;
}

static StoredObject *
check_found(StoredObject *object, const char *name, ObjectKind kind)
{
	if (object == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("%s \"%s\" does not exist", kind_name(kind), name),
				errhint("The table hierroll.stored_object lists what is defined."));
	if (kind != KIND_ANY && object->kind != kind)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is a %s, not a %s", name, kind_name(object->kind), kind_name(kind)),
				errhint("Hierarchies, definitions and pipelines share one namespace."));
	return object;
}

StoredObject *
object_find(const char *name, ObjectKind kind)
{
	require_current_version();
	return check_found(look_up(checked_name(name), SEARCH_PATH_FIRST), name, kind);
}

StoredObject *
object_find_unambiguous(const char *name, ObjectKind kind)
{
	return check_found(look_up(checked_name(name), SEARCH_ALL_ALIKE), name, kind);
}

static bool
take_lock(const StoredObject *object, bool wait)
{
	LOCKTAG tag;

	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, 0, object->id, OBJECT_LOCK_SPACE);
	if (LockAcquire(&tag, ExclusiveLock, false, !wait) == LOCKACQUIRE_NOT_AVAIL)
		return false;
	AcceptInvalidationMessages();
	return true;
}

/* A transaction whose snapshot misses the last update of this row fails to serialize here. */
static void
update_state_row(const StoredObject *object)
{
	catalog_query("INSERT INTO hierroll.object_state AS s (object_id) VALUES ($1::int) "
				  "ON CONFLICT (object_id) DO UPDATE SET runs = s.runs, awaits_restore = false",
				  object->id_text);
}

static void
check_rights(const StoredObject *object, bool to_drop)
{
	if (to_drop && !OidIsValid(object->owner) &&
		(has_privs_of_role(GetUserId(), ROLE_PG_DATABASE_OWNER) || created_relations_owned(object)))
		return;
	owner_check_rights(object);
}

/* Returns the object as it is under the lock, or NULL. Given `busy`, it does not wait. */
static StoredObject *
find_and_lock(ObjectName name, ObjectKind kind, Search search, bool to_drop, bool *busy)
{
	int32 locked = 0;

	require_current_version();
	PreventCommandIfReadOnly(psprintf("a change to a %s", kind_name(kind)));

	/* While we wait it may be changed, dropped or made anew. */
	for (;;)
	{
		StoredObject *object = look_up(name, search);

		if (object == NULL)
			return NULL;
		check_found(object, object->name, kind);
		check_rights(object, to_drop);
		if (object->id == locked)
		{
			update_state_row(object);
			created_relations_relink(object);
			return object;
		}
		if (!take_lock(object, busy == NULL))
		{
			*busy = true;
			return NULL;
		}
		locked = object->id;
		name.schema = object->schema_name;
	}
}

StoredObject *
object_open(const char *name, ObjectKind kind, bool wait)
{
	bool busy = false;
	StoredObject *object =
		find_and_lock(checked_name(name), kind, SEARCH_PATH_FIRST, false, wait ? NULL : &busy);

	return busy ? NULL : check_found(object, name, kind);
}

StoredObject *
object_open_to_drop(const char *name, ObjectKind kind, bool if_exists)
{
	/* "Drop if it exists, then create" must not take its namesake from another schema. */
	StoredObject *object = find_and_lock(checked_name(name), kind,
										 if_exists ? SEARCH_PATH : SEARCH_PATH_FIRST, true, NULL);

	if (object != NULL || !if_exists)
		return check_found(object, name, kind);
	ereport(NOTICE, errmsg("%s \"%s\" does not exist, skipping", kind_name(kind), name));
	return NULL;
}

void
object_check_may_create(const StoredObject *object, Oid role)
{
	const char *schema = object->schema_name;

	if (!superuser() &&
		schema_aclcheck(get_namespace_oid(schema, false), role, ACL_CREATE) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for schema %s", schema),
				errdetail("To define a %s takes the right to create in its schema.",
						  kind_name(object->kind)),
				errhint("Have the schema's owner run GRANT CREATE ON SCHEMA %s TO %s.",
						quote_identifier(schema),
						quote_identifier(GetUserNameFromId(role, false))));
}

StoredObject *
object_open_to_extend(const char *name, ObjectKind kind)
{
	StoredObject *object = object_open(name, kind, true);

	object_check_may_create(object, GetUserId());
	return object;
}

static char *
creation_schema(ObjectName name, ObjectKind kind)
{
	List *path = fetch_search_path(false);
	Oid schema;

	if (name.schema == NULL && path == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("no schema has been selected to create in"),
				errhint("Write the name with a schema, or set search_path."));
	schema = name.schema ? LookupExplicitNamespace(name.schema, false) : linitial_oid(path);
	if (isAnyTempNamespace(schema))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot store a %s in a temporary schema", kind_name(kind)),
				errhint("Write the name with another schema."));
	/* The schema must not be dropped before the object can be seen to go with it. */
	LockDatabaseObject(NamespaceRelationId, schema, 0, AccessShareLock);
	if (get_namespace_name(schema) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
			errmsg("the schema of %s \"%s\" has just been dropped", kind_name(kind), name.object));
	return get_namespace_name(schema);
}

/* One that outlasted its schema for the sake of a restore, and is unused since, holds no name. */
static bool
drop_if_left_over(const StoredObject *object)
{
	if (!has_privs_of_role(GetUserId(), object->owner))
		return false;
	if (catalog_query("SELECT FROM hierroll.object_state "
					  "WHERE object_id = $1::int AND awaits_restore FOR UPDATE",
					  object->id_text) == NIL)
		return false;
	object_drop(object);
	return true;
}

StoredObject *
object_create(const char *name, ObjectKind kind, bool replace, bool *existed)
{
	ObjectName parsed = checked_name(name);
	const char *shown = parsed.schema ? quote_qualified_identifier(parsed.schema, parsed.object)
									  : quote_identifier(parsed.object);
	const char *settings = settings_capture();
	StoredObject *object = NULL;
	bool added;

	require_current_version();
	PreventCommandIfReadOnly(psprintf("a change to a %s", kind_name(kind)));
	parsed.schema = creation_schema(parsed, kind);
	do
	{
		int32 id = pg_prng_uint64_range(&pg_global_prng_state, 1, PG_INT32_MAX);
		const StoredObject *other;

		added =
			catalog_query("INSERT INTO hierroll.stored_object "
						  "(schema_name, object_name, name, kind, owner, settings, id) "
						  "VALUES ($1, $2, $3, $4, $5::oid::hierroll.role_id, $6::text[], $7::int) "
						  "ON CONFLICT DO NOTHING RETURNING id",
						  parsed.schema, parsed.object, shown, kind_name(kind),
						  psprintf("%u", GetUserId()), settings, psprintf("%d", id)) != NIL;
		if (added || replace)
			object = find_and_lock(parsed, kind, SEARCH_PATH, false, NULL);
		else if ((other = look_up(parsed, SEARCH_PATH)) != NULL && !drop_if_left_over(other))
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
					errmsg("%s \"%s\" already exists", kind_name(other->kind), name),
					errhint("Choose another name, or drop or replace it."));
	} while (object == NULL);

	object_check_may_create(object, GetUserId());
	*existed = !added;
	return object;
}

void
object_drop(const StoredObject *object)
{
	cron_job_remove(object);
	catalog_query("DELETE FROM hierroll.stored_object WHERE id = $1::int", object->id_text);
}
