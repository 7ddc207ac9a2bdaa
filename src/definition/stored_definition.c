/* Reads and writes a definition's row in the table hierroll.definition. */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/varlena.h"

#include "definition/read/read.h"
#include "definition/stored_definition.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/owner.h"

/* Returns the schemas of the search_path that the definition was imported under. */
static List *
stored_path(const StoredObject *object)
{
	List *settings = strings_from_array_literal(object->settings);
	ListCell *cell;

	foreach (cell, settings)
	{
		char *name;
		char *value;
		List *schemas;

		ParseLongOption(lfirst(cell), &name, &value);
		if (strcmp(name, "search_path") == 0 && SplitIdentifierString(value, ',', &schemas))
		{
			Assert(strcmp(llast(schemas), "pg_temp") == 0);
			return list_delete_last(schemas);
		}
	}
	elog(ERROR, "definition \"%s\" has no stored search_path", object->name);
}

static void
find_datasets(const StoredObject *object, TableSearch *search)
{
	List *rows =
		catalog_query("SELECT r.relation::oid, o.id = $1::int FROM hierroll.created_relation r "
					  "JOIN hierroll.stored_object o ON o.id = r.object_id "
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
	definition->sources = (TableSearch){row[1] ? list_make1(row[1]) : stored_path(object), mapping,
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
	catalog_query("INSERT INTO hierroll.definition "
				  "(object_id, document, source_schema, target_schema, mapping) "
				  "VALUES ($1::int, $2, $3, $4, $5::jsonb) ON CONFLICT (object_id) DO UPDATE "
				  "SET (document, source_schema, target_schema, mapping) = (excluded.document, "
				  "excluded.source_schema, excluded.target_schema, excluded.mapping)",
				  object->id_text, document, source_schema, target_schema, mapping);
}

SavedRole
definition_enter(const StoredObject *object)
{
	SavedRole saved = owner_enter(object);

	/* Estimates multiply along a chain of joins, and compiling wide rows can take minutes. */
	guc_set("jit", "off");
	return saved;
}
