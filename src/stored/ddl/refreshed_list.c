/* Makes and fills the lists of refreshed measures. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"

#include "pg/ddl.h"
#include "pg/strings.h"
#include "registry/owned_table.h"
#include "registry/recognise.h"
#include "registry/yielding_relation.h"
#include "stored/ddl/refreshed_list.h"
#include "stored/measure_table.h"

static YieldingRelation
list_of(const StoredObject *object, const StoredMeasure *measure)
{
	return (YieldingRelation){object, measure->target_schema,
							  psprintf("%s_measures", measure->target_name), is_refreshed_list};
}

/* The statement has the measures' names as $1. */
static void
write_list(const char *sql, const List *measures)
{
	QueryInputs inputs = {0};

	query_add_param(&inputs, TEXTARRAYOID, strings_to_array(stored_measure_types(measures)), false);
	query_write(sql, &inputs, NULL, NULL);
}

static void
add_to_list(const char *list, const List *measures)
{
	write_list(psprintf("INSERT INTO %s (measure_type) SELECT pg_catalog.unnest($1) "
						"ON CONFLICT DO NOTHING",
						list),
			   measures);
}

/* The names are public anyway, and under a policy the view's readers need to read them. */
static const char *
create_list(const YieldingRelation *list)
{
	OwnedColumn *type = owned_column("measure_type", TEXTOID, InvalidOid, "the measure's name");
	OwnedTable table = {.schema = list->schema,
						.name = yielding_relation_free_name(list),
						.comment = REFRESHED_LIST_COMMENT,
						.columns = list_make1(type),
						.key_kind = OWNED_KEY_PRIMARY,
						.key = list_make1(type)};

	owned_table_define(list->object, &table);
	yielding_relation_record(list, table.name, NULL);
	run_ddl("GRANT SELECT ON %s TO PUBLIC", owned_table_name(&table));
	return owned_table_name(&table);
}

const char *
refreshed_list_define(const StoredObject *object, const List *measures)
{
	YieldingRelation list = list_of(object, linitial(measures));
	const char *name = yielding_relation_find(&list);
	List *refreshed = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (((StoredMeasure *) lfirst(cell))->refreshed)
			refreshed = lappend(refreshed, lfirst(cell));
	if (name == NULL)
	{
		name = create_list(&list);
		add_to_list(name, refreshed);
		return name;
	}
	name = quote_qualified_identifier(list.schema, name);
	write_list(psprintf("DELETE FROM %s WHERE measure_type OPERATOR(pg_catalog.<>) ALL ($1)", name),
			   refreshed);
	return name;
}

void
refreshed_list_drop(const StoredObject *object, const StoredMeasure *measure)
{
	YieldingRelation list = list_of(object, measure);

	yielding_relation_drop(&list);
}

void
refreshed_lists_add(const StoredHierarchy *stored, const List *measures)
{
	ListCell *cell;

	foreach (cell, one_for_each_target(measures))
	{
		const StoredMeasure *measure = lfirst(cell);
		YieldingRelation list = list_of(stored->object, measure);
		const char *name = measures_beside(stored, measure) ? yielding_relation_find(&list) : NULL;

		if (name != NULL)
			add_to_list(quote_qualified_identifier(list.schema, name),
						measures_in_table(measures, measure));
	}
}
