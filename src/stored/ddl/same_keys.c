/* Compares the ids and groups in a hierarchy's tables with those that its sources give now. */
#include "postgres.h"

#include "catalog/pg_collation_d.h"
#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/attempt.h"
#include "pg/cast.h"
#include "pg/quote.h"
#include "registry/catalog.h"
#include "registry/conversion.h"
#include "registry/created_relation.h"
#include "stored/ddl/same_keys.h"

typedef struct IdCheck
{
	const Shape *shape;
	const char *old_id;
	Oid relid;
	Oid stored_type;
	const char *has_values; /* a condition on the table's rows */
	const char *reason;		/* why the ids are not the same; the result */
} IdCheck;

static void
keep_answer(TupleTableSlot *row, void *answer)
{
	*(bool *) answer = !row->tts_isnull[0] && DatumGetBool(row->tts_values[0]);
}

static bool
holds(const char *query)
{
	bool answer = false;

	query_write(query, NULL, keep_answer, &answer);
	return answer;
}

/* Whether two lists of expressions differ in some row of the scope that passes the filter. */
static bool
ever_differ(const char *old, const char *new, const Scope *scope, const SqlExpr *filter)
{
	return holds(psprintf("SELECT pg_catalog.bool_or(%s OPERATOR(pg_catalog.<>) %s) FROM %s%s",
						  quote_cast(psprintf("ROW(%s)", old), TEXTOID, -1, C_COLLATION_OID),
						  quote_cast(psprintf("ROW(%s)", new), TEXTOID, -1, C_COLLATION_OID),
						  scope->from, where_clause(filter)));
}

/* This fails if the old expression's column has been renamed or dropped, which proves nothing. */
static void
compare_expressions(void *argument)
{
	IdCheck *check = argument;
	const Shape *shape = check->shape;
	List *old = argument_key_list(shape->nodes, "id", check->old_id);

	/* A list can only be level columns. */
	old =
		list_length(old) == 1
			? linitial(old)
			: list_make1(path_form_check(shape->nodes, check->old_id, shape->spec.separator)->key);

	if (ever_differ(expression_list_sql(old), expression_list_sql(shape->given_id), shape->nodes,
					shape->node_filter))
		check->reason =
			psprintf("The nodes have other ids by %s than by %s.", shape->spec.id, check->old_id);
}

/*
 * The source's ids may have been converted by another rule than a cast, such as padding. Integers
 * that were only widened seldom are, so there a missing id is taken for a deleted node unless all
 * are missing. This fails if the ids cannot be converted, which adapting the table will report.
 */
static void
look_for_converted_ids(void *argument)
{
	IdCheck *check = argument;
	const SqlExpr *id = &check->shape->shown_id;
	Oid type = getBaseType(id->type);

	if (holds(psprintf(
			"SELECT pg_catalog.%s(source.id IS NULL) FROM (SELECT %s FROM ONLY %s WHERE %s) stored (id) "
			"LEFT JOIN (SELECT DISTINCT %s FROM %s) source (id) ON %s",
			is_integer_type(type) && is_integer_type(check->stored_type) ? "bool_and" : "bool_or",
			converted_value("node_id", check->stored_type, type), quote_relation(check->relid),
			check->has_values, quote_cast(id->sql, type, -1, id->collation),
			check->shape->nodes->from,
			quote_key_equality("source.id", "stored.id", type, id->collation))))
		check->reason = psprintf("As type %s, the id of a row with such a value is no node's.",
								 format_type_be(type));
}

void
check_same_ids(const StoredHierarchy *stored, const char *old_id)
{
	const char *new_id = stored->shape->spec.id;
	bool is_other_expression = old_id != NULL && new_id != NULL && strcmp(old_id, new_id) != 0;
	List *tables = catalog_query(
		"SELECT attrelid, atttypid FROM hierroll.created_relation "
		"JOIN hierroll.created_column USING (object_id, schema_name, relation_name) "
		"JOIN pg_class c ON (c.oid, relname, relkind) = (relation::oid, relation_name, 'r') "
		"JOIN pg_attribute ON (attrelid, attname) = (c.oid, column_name) "
		"WHERE object_id = $1::int AND column_name = 'node_id' ORDER BY relation_name",
		stored->object->id_text);
	ListCell *cell;

	foreach (cell, tables)
	{
		char **table = lfirst(cell);
		IdCheck check = {stored->shape, old_id, atooid(table[0]), atooid(table[1])};
		bool is_other_type = check.stored_type != getBaseType(stored->shape->shown_id.type);

		if (!is_other_expression && !is_other_type)
			continue;
		check.has_values = users_values_condition(stored->object, check.relid);
		if (is_other_expression && (check.has_values || users_key_to(stored->object, check.relid)))
			attempt(compare_expressions, &check);
		if (is_other_type && check.has_values != NULL && check.reason == NULL)
			attempt(look_for_converted_ids, &check);
		if (check.reason != NULL)
			check_rows_can_go(stored->object, check.relid, check.reason);
	}
}

typedef struct GroupCheck
{
	const Measure *measure;
	const char *old_group_by;
	const char *reason; /* the result */
} GroupCheck;

/* A group that comes or goes changes the table's key, which adapting the table will judge. */
static void
compare_groups(void *argument)
{
	GroupCheck *check = argument;
	const Measure *measure = check->measure;
	List *old_groups = argument_list(measure->facts, "group_by", check->old_group_by);
	ListCell *old_cell;
	ListCell *new_cell;

	foreach (old_cell, old_groups)
		foreach (new_cell, measure->group_by)
		{
			const SqlExpr *old = lfirst(old_cell);
			const SqlExpr *new = lfirst(new_cell);

			if (strcmp(old->name, new->name) == 0 && strcmp(old->sql, new->sql) != 0 &&
				ever_differ(converted_value(old->sql, old->type, new->type), new->sql,
							measure->facts, measure->fact_filter))
			{
				check->reason = psprintf("Group \"%s\" has other values than it had.", new->name);
				return;
			}
		}
}

void
check_same_groups(const StoredHierarchy *stored, const StoredMeasure *measure,
				  const char *old_group_by)
{
	Oid relid = created_relation_find(stored->object, measure->target_schema, measure->target_name);
	GroupCheck check = {measure->measure, old_group_by};

	if (!OidIsValid(relid) || old_group_by == NULL || measure->spec.group_by == NULL ||
		strcmp(old_group_by, measure->spec.group_by) == 0 ||
		(!users_values_condition(stored->object, relid) && !users_key_to(stored->object, relid)))
		return;
	attempt(compare_groups, &check);
	if (check.reason != NULL)
		check_rows_can_go(stored->object, relid, check.reason);
}
