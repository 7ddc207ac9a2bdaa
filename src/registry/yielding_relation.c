/* Finds and names the relations that give way to a user's. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
#include "registry/yielding_relation.h"

/* What it gave way to may not have been restored, so a free name does not end the search. */
#define NAMES_SEARCHED 16

#define OF_OBJECT_AND_SCHEMA "WHERE object_id = $1::int AND schema_name = $2 "

/* A record is of no use once its relation has been dropped or renamed. */
static void
forget(const YieldingRelation *relation)
{
	catalog_query("DELETE FROM hierroll.created_relation " OF_OBJECT_AND_SCHEMA
				  "AND stands_for = $3",
				  relation->object->id_text, relation->schema, relation->stands_for);
}

static const char *
adopt_restored(const YieldingRelation *relation, Oid schema)
{
	for (int count = 0; count < NAMES_SEARCHED; count++)
	{
		const char *name = with_underscores(relation->stands_for, count);
		Oid relid = get_relname_relid(name, schema);

		if (OidIsValid(relid) && relation->is_like(relid) &&
			OidIsValid(created_relation_adopt(relation->object, relation->schema, name)))
		{
			forget(relation);
			yielding_relation_record(relation, name, NULL);
			return name;
		}
	}
	return NULL;
}

const char *
yielding_relation_find(const YieldingRelation *relation)
{
	Oid schema = get_namespace_oid(relation->schema, true);
	List *rows = catalog_query(
		"SELECT relation_name, relation::oid FROM hierroll.created_relation " OF_OBJECT_AND_SCHEMA
		"AND stands_for = $3",
		relation->object->id_text, relation->schema, relation->stands_for);
	char **row = rows ? linitial(rows) : NULL;
	Oid relid = row ? get_relname_relid(row[0], schema) : InvalidOid;

	return OidIsValid(relid) && relid == atooid(row[1]) ? row[0] : adopt_restored(relation, schema);
}

/* A name that is on record is kept for a table that has been lost. */
static bool
name_is_free(const char *schema_name, const char *name)
{
	Oid schema = get_namespace_oid(schema_name, false);

	return !OidIsValid(get_relname_relid(name, schema)) &&
		   !SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name), ObjectIdGetDatum(schema)) &&
		   catalog_query(
			   "SELECT FROM hierroll.created_relation WHERE schema_name = $1 AND relation_name = $2",
			   schema_name, name) == NIL;
}

static const char *
first_free_name(const char *schema, const char *stands_for)
{
	int count = 0;

	while (!name_is_free(schema, with_underscores(stands_for, count)))
		count++;
	return with_underscores(stands_for, count);
}

const char *
yielding_relation_free_name(const YieldingRelation *relation)
{
	forget(relation);
	return first_free_name(relation->schema, relation->stands_for);
}

void
yielding_relation_record(const YieldingRelation *relation, const char *name, const char *query)
{
	catalog_query("UPDATE hierroll.created_relation "
				  "SET stands_for = $4, query_hash = hashtextextended($5, 0) " OF_OBJECT_AND_SCHEMA
				  "AND relation_name = $3",
				  relation->object->id_text, relation->schema, name, relation->stands_for, query);
}

bool
yielding_view_has(const YieldingRelation *relation, const char *name, const char *query)
{
	return catalog_query("SELECT FROM hierroll.created_relation " OF_OBJECT_AND_SCHEMA
						 "AND relation_name = $3 AND query_hash = hashtextextended($4, 0)",
						 relation->object->id_text, relation->schema, name, query) != NIL &&
		   created_view_is_intact(relation->object, relation->schema, name);
}

void
yielding_relation_drop(const YieldingRelation *relation)
{
	const char *name = yielding_relation_find(relation);

	if (name != NULL)
		created_relation_drop(relation->object, relation->schema, name);
	else
		forget(relation);
}

void
yielding_relation_make_room(const StoredObject *object, const char *schema, const char *name)
{
	List *rows =
		catalog_query("SELECT stands_for FROM hierroll.created_relation " OF_OBJECT_AND_SCHEMA
					  "AND relation_name = $3 AND stands_for IS NOT NULL",
					  object->id_text, schema, name);
	YieldingRelation relation = {object, schema, rows ? *(char **) linitial(rows) : NULL};
	Oid relid = rows ? created_relation_on_record(object, schema, name) : InvalidOid;
	const char *new_name;

	if (!OidIsValid(relid))
	{
		if (rows != NIL)
			forget(&relation);
		return;
	}
	new_name = first_free_name(schema, relation.stands_for);
	run_ddl("ALTER TABLE %s RENAME TO %s", quote_relation(relid), quote_identifier(new_name));
	catalog_query("WITH columns AS (UPDATE hierroll.created_column "
				  "SET relation_name = $4 " OF_OBJECT_AND_SCHEMA "AND relation_name = $3) "
				  "UPDATE hierroll.created_relation SET relation_name = $4 " OF_OBJECT_AND_SCHEMA
				  "AND relation_name = $3",
				  object->id_text, schema, name, new_name);
}
