/* Reads and writes a definition's row in the table hierroll.definition. */
#include "postgres.h"

#include "utils/guc.h"

#include "definition/read/read.h"
#include "definition/stored_definition.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object_settings.h"
#include "registry/owner.h"

/* One that has been restored goes by its name until its definition is next opened. */
static void
find_datasets(const StoredObject *object, TableSearch *search)
{
	List *rows = catalog_query(
		"SELECT COALESCE((SELECT oid FROM pg_class WHERE oid = r.relation::oid), "
		"(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
		"WHERE c.relname = r.relation_name::name AND n.nspname = r.schema_name::name "
		"AND obj_description(c.oid, 'pg_class') LIKE '%hierroll dataset %'), 0), o.id = $1::int "
		"FROM hierroll.created_relation r JOIN hierroll.stored_object o ON o.id = r.object_id "
		"WHERE o.kind = 'definition'",
		object->id_text);
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);

		search->all_datasets = lappend_oid(search->all_datasets, atooid(row[0]));
		if (text_bool(row[1]))
			search->own_datasets = lappend_oid(search->own_datasets, atooid(row[0]));
	}
}

Definition *
definition_load(const StoredObject *object)
{
	Definition *definition = palloc0(sizeof(Definition));
	List *rows = catalog_query("SELECT document, source_schema, target_schema, mapping "
							   "FROM hierroll.definition WHERE object_id = $1::int",
							   object->id_text);
	char **row;
	const Doc *mapping;

	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("definition \"%s\" does not exist", object->name),
				errdetail("It has just been dropped."));
	row = linitial(rows);
	mapping = row[3] ? document_parse(row[3]) : NULL;
	definition->object = object;
	definition->graph = read_graph(row[0]);
	definition->sources =
		(TableSearch){row[1] ? list_make1(row[1]) : settings_path(object->settings), mapping,
					  definition->graph, "source_schema"};
	find_datasets(object, &definition->sources);
	definition->targets = definition->sources;
	definition->targets.argument = "target_schema";
	if (row[2] != NULL)
		definition->targets.schemas = list_make1(row[2]);
	return definition;
}

void
definition_store(const StoredObject *object, const char *document, const char *source_schema,
				 const char *target_schema, const char *mapping)
{
	Assert(object->kind == KIND_DEFINITION);
	catalog_query(
		"INSERT INTO hierroll.definition AS d "
		"(object_id, document, source_schema, target_schema, mapping) "
		"VALUES ($1::int, $2, $3, $4, $5::jsonb) ON CONFLICT (object_id) DO UPDATE "
		"SET (document, source_schema, target_schema, mapping) = (excluded.document, "
		"excluded.source_schema, excluded.target_schema, excluded.mapping) "
		"WHERE (d.document, d.source_schema, d.target_schema, d.mapping) IS DISTINCT FROM ($2, $3, $4, $5::jsonb)",
		object->id_text, document, source_schema, target_schema, mapping);
}

bool
definition_adopt_datasets(const Definition *definition)
{
	bool adopted = false;
	ListCell *cell;

	foreach (cell, definition->graph->writes)
	{
		const Step *step = lfirst(cell);
		const RangeVar *name;

		if (step->kind != STEP_DATASET || step->dataset.name == NULL ||
			definition->targets.schemas == NIL)
			continue;
		name = dataset_table_name(&definition->targets, step);
		adopted |=
			OidIsValid(created_relation_adopt(definition->object, name->schemaname, name->relname));
	}
	return adopted;
}

SavedRole
definition_enter(const StoredObject *object)
{
	SavedRole saved = owner_enter(object);

	/* Estimates multiply along a chain of joins, and compiling wide rows can take minutes. */
	guc_set("jit", "off");
	return saved;
}
