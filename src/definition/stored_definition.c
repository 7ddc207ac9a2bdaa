/* Reads and writes a definition's row in the table hierroll.definition. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/guc.h"

#include "definition/read/read.h"
#include "definition/stored_definition.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"
#include "registry/object_settings.h"
#include "registry/owner.h"

#define ROW_COLUMNS                                                                                \
	"document, source_schema, target_schema, mapping, types, null_measures, fiscal_year_starts, adopt"
#define ROW_VALUES "$2, $3, $4, $5::jsonb, $6::jsonb, $7::bool, $8::int, $9::bool"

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
	List *rows =
		catalog_query("SELECT " ROW_COLUMNS " FROM hierroll.definition WHERE object_id = $1::int",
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
	definition->options =
		(DefinitionOptions){.types = row[4] ? document_parse(row[4]) : NULL,
							.null_measures = text_bool(row[5]),
							.fiscal_year_starts = row[6] ? pg_strtoint32(row[6]) : 0,
							.adopt = text_bool(row[7])};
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
definition_store(const StoredObject *object, const DefinitionRow *row)
{
	Assert(object->kind == KIND_DEFINITION);
	catalog_query("INSERT INTO hierroll.definition AS d (object_id, " ROW_COLUMNS ") "
				  "VALUES ($1::int, " ROW_VALUES ") ON CONFLICT (object_id) DO UPDATE "
				  "SET (" ROW_COLUMNS ") = (" ROW_VALUES ") WHERE d IS DISTINCT FROM excluded",
				  object->id_text, row->document, row->source_schema, row->target_schema,
				  row->mapping, row->types, bool_text(row->null_measures),
				  row->fiscal_year_starts ? psprintf("%d", row->fiscal_year_starts) : NULL,
				  bool_text(row->adopt));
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
