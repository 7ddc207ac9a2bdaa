/* A pipeline's executables: those that were added, and those that with_parents brings in. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/pipeline.h"
#include "registry/catalog.h"
#include "registry/created_relation.h"

#define REPOINT "call hierroll.remove_object, and hierroll.add_object with the new one"

static const char *const action_names[] = {[WRITE_INSERT] = "insert",
										   [WRITE_UPDATE] = "update",
										   [WRITE_UPSERT] = "upsert",
										   [WRITE_DELETE] = "delete"};

const char *
action_name(WriteAction action)
{
	return action_names[action];
}

WriteAction
parse_action(const char *name)
{
	for (int action = 0; action < lengthof(action_names); action++)
		if (pg_strcasecmp(name, action_names[action]) == 0)
			return action;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown action \"%s\"", name),
			errhint("Use upsert, insert, update or delete."));
}

Pipeline *
pipeline_load(const StoredObject *object)
{
	Pipeline *pipeline = palloc0(sizeof(Pipeline));
	List *rows = catalog_query(
		"SELECT source_schema, target_schema FROM hierroll.pipeline WHERE object_id = $1::int",
		object->id_text);

	if (rows == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("pipeline \"%s\" has just been dropped", object->name));
	pipeline->object = object;
	pipeline->source_schema = ((char **) linitial(rows))[0];
	pipeline->target_schema = ((char **) linitial(rows))[1];
	return pipeline;
}

static Executable *
add_executable(Pipeline *pipeline, const char *name, Oid target, const char *source)
{
	Executable *executable = palloc0(sizeof(Executable));

	executable->pipeline = pipeline;
	executable->position = list_length(pipeline->executables);
	executable->name = name;
	executable->target = target;
	executable->source = source_table_find(pipeline->object, source, REPOINT);
	pipeline->executables = lappend(pipeline->executables, executable);
	return executable;
}

static char *
sole_unique_key(Oid table)
{
	List *unique_keys = read_unique_keys(table);
	List *primary_key = primary_key_columns(unique_keys);
	List *candidates = NIL;
	ListCell *cell;

	/* Composite foreign keys often need an index on the primary key and something more. */
	foreach (cell, unique_keys)
	{
		const UniqueKey *key = lfirst(cell);
		char *columns = quote_columns(key->columns);

		if (key->is_partial || (primary_key != NIL && strings_include(key->columns, primary_key)))
			continue;
		if (find_string(candidates, columns) < 0)
			candidates = lappend(candidates, columns);
	}
	if (list_length(candidates) != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("with_parents cannot choose a matching field for %s", quote_relation(table)),
				candidates ? errdetail("Besides the primary key, its unique keys are (%s).",
									   join_strings(candidates, "), ("))
						   : errdetail("It has no unique key besides the primary key."),
				errhint("Add that table with hierroll.add_object."));
	return linitial(candidates);
}

static void
add_parent(Pipeline *pipeline, Oid table)
{
	const char *relation_name = get_rel_name(table);
	const char *name = relation_name;
	const char *matching_field;
	Executable *parent;
	ListCell *cell;

	foreach (cell, pipeline->executables)
	{
		const Executable *other = lfirst(cell);

		if (other->target == table && !is_delete(other))
			return;
		if (strcmp(other->name, name) == 0)
			name = quote_relation(table);
	}
	matching_field = sole_unique_key(table);
	parent = add_executable(pipeline, name, table,
							quote_qualified_identifier(pipeline->source_schema, relation_name));
	parent->matching_field = matching_field;
	parent->action = WRITE_UPSERT;
	parent->referenced_only = true;
	parent->is_implied = true;
}

static void
add_parents(Pipeline *pipeline)
{
	List *tables = NIL;
	ListCell *cell;

	foreach (cell, pipeline->executables)
		if (((Executable *) lfirst(cell))->with_parents)
			tables = list_append_unique_oid(tables, ((Executable *) lfirst(cell))->target);
	for (int i = 0; i < list_length(tables); i++)
	{
		foreach (cell, read_foreign_keys(list_nth_oid(tables, i)))
		{
			Oid parent = ((ForeignKey *) lfirst(cell))->parent;

			if (strcmp(get_namespace_name(get_rel_namespace(parent)), pipeline->target_schema) != 0)
				continue;
			add_parent(pipeline, parent);
			tables = list_append_unique_oid(tables, parent);
		}
	}
}

void
load_executables(Pipeline *pipeline)
{
	ListCell *cell;

	pipeline->executables = NIL;
	foreach (cell, catalog_query(
					   "SELECT name, format('%I.%I', coalesce(target_schema, $2), target_table), "
					   "format('%I.%I', coalesce(source_schema, $3), source_table), "
					   "matching_field, source_key, criteria, action, cascade_criteria, "
					   "referenced_only, with_parents, coalesce(sequence, 0) "
					   "FROM hierroll.pipeline_object WHERE object_id = $1::int ORDER BY position",
					   pipeline->object->id_text, pipeline->target_schema, pipeline->source_schema))
	{
		char **row = lfirst(cell);
		Executable *executable = add_executable(
			pipeline, row[0], source_table_find(pipeline->object, row[1], REPOINT), row[2]);

		executable->matching_field = row[3];
		executable->source_key = row[4];
		executable->criteria = row[5];
		executable->action = parse_action(row[6]);
		executable->cascade_criteria = text_bool(row[7]);
		executable->referenced_only = text_bool(row[8]);
		executable->with_parents = text_bool(row[9]);
		executable->asked_sequence = pg_strtoint32(row[10]);
	}
	add_parents(pipeline);
}

void
plan_pipeline(Pipeline *pipeline)
{
	ListCell *cell;

	load_executables(pipeline);
	foreach (cell, pipeline->executables)
	{
		describe_fields(lfirst(cell));
		map_fields(lfirst(cell));
	}
	map_references(pipeline);
	order_executables(pipeline);
	trace_cascades(pipeline);
}
