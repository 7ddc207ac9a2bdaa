/*
 * Writes and runs the query that has shards aggregate their own facts.
 *
 * postgres_fdw sends only whole aggregates, so it will not group the partitions of a table unless
 * the partition key is grouped on. Each partition is therefore asked by name. Citus divides a
 * plain GROUP BY among its workers by itself.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "argument/fact_value.h"
#include "argument/keytype.h"
#include "argument/local_copy.h"
#include "pg/citus.h"
#include "pg/compat.h"
#include "pg/guc.h"
#include "pg/quote.h"
#include "rollup/remote.h"

static bool
can_group_remotely(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_FOREIGN_TABLE &&
		   GetFdwRoutineByRelId(relid)->GetForeignUpperPaths != NULL;
}

/* Asking a partition by name must need no further right, and must give the same rows. */
static bool
reads_as_through_parent(Oid relid)
{
	return pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		   schema_aclcheck(get_rel_namespace(relid), GetUserId(), ACL_USAGE) == ACLCHECK_OK &&
		   check_enable_rls(relid, InvalidOid, true) != RLS_ENABLED;
}

/* A whole row would change its type if a partition were asked by name. */
static bool
uses_whole_row(const List *exprs)
{
	ListCell *cell;

	foreach (cell, exprs)
	{
		ListCell *var;

		if (lfirst(cell) == NULL)
			continue;
		foreach (var, pull_vars_of_level(expression_tree(lfirst(cell)), 0))
			if (lfirst_node(Var, var)->varattno == InvalidAttrNumber)
				return true;
	}
	return false;
}

/* The tables that hold the facts, if some can group remotely and all can be asked by name. */
static List *
separate_tables(Oid parent)
{
	List *tables = NIL;
	bool any_remote = false;
	ListCell *cell;

	if (check_enable_rls(parent, InvalidOid, true) == RLS_ENABLED)
		return NIL;
	foreach (cell, find_all_inheritors(parent, AccessShareLock, NULL))
	{
		Oid relid = lfirst_oid(cell);

		if (relid != parent && (get_rel_relkind(relid) == RELKIND_PARTITIONED_TABLE ||
								isOtherTempNamespace(get_rel_namespace(relid))))
			continue;
		if (relid != parent && !reads_as_through_parent(relid))
			return NIL;
		any_remote |= can_group_remotely(relid);

		/* The parent stays even without rows of its own, to have the right to read it checked. */
		tables = lappend_oid(tables, relid);
	}
	return any_remote ? tables : NIL;
}

/* A time becomes seconds after the aggregate, which could otherwise not be sent to a shard. */
static char *
partial_sql(const SqlExpr *value, Aggregate partial)
{
	const SqlExpr *operand = is_time(value) ? value : cast_expression(value, NUMERICOID);
	char *call = psprintf("pg_catalog.%s(%s)", aggregate_info(partial)->name, operand->sql);

	return is_time(value) ? value_as_numeric_sql(value, call) : call;
}

static void
append_branch(StringInfo sql, const Measure *measure, const List *keys, const char *table,
			  bool grouped)
{
	const AggregateInfo *aggregate = aggregate_info(measure->aggregate);
	const char *value = measure->value ? measure->value->sql : NULL;

	appendStringInfo(sql, "%sSELECT %s", sql->len > 0 ? " UNION ALL " : "",
					 expression_list_sql(keys));
	if (aggregate->is_numeric && grouped)
		appendStringInfo(sql, ", %s", partial_sql(measure->value, aggregate->partial));
	else if (aggregate->is_numeric)
		appendStringInfo(sql, ", %s", value_as_numeric_sql(measure->value, value));

	if (grouped)
		appendStringInfo(sql, ", pg_catalog.count(%s), pg_catalog.count(*)", value ? value : "*");
	else
		appendStringInfo(sql, ", pg_catalog.num_nonnulls(%s)::pg_catalog.int8, 1::pg_catalog.int8",
						 value ? value : "1");

	appendStringInfo(sql, " FROM %s %s%s", table, measure->facts->alias,
					 where_clause(measure->fact_filter));
	if (!grouped)
		return;
	for (int i = 1; i <= list_length(keys); i++)
		appendStringInfo(sql, "%s%d", i == 1 ? " GROUP BY " : ", ", i);
}

/* The query that gives partial aggregates, or NULL if the facts are better read one by one. */
static char *
grouping_query(const Measure *measure, const List *keys)
{
	Oid relid = measure->facts->relid;
	StringInfoData sql;
	ListCell *cell;

	/* The rows of one fact_id may lie on several shards, so we must see them all. */
	if (!OidIsValid(relid) || measure->fact_id != NIL)
		return NULL;

	if (needs_local_copy(
			measure->facts,
			expression_list_sql(measure->value ? lappend(list_copy(keys), measure->value) : keys),
			where_clause(measure->fact_filter)))
		return NULL;

	initStringInfo(&sql);
	if (is_citus_table(relid))
		append_branch(&sql, measure, keys, quote_relation(relid), true);
	else if (!uses_whole_row(list_concat(list_make2(measure->value, measure->fact_filter), keys)))
		foreach (cell, separate_tables(relid))
			append_branch(&sql, measure, keys,
						  psprintf("ONLY %s", quote_relation(lfirst_oid(cell))),
						  can_group_remotely(lfirst_oid(cell)));
	return sql.len > 0 ? sql.data : NULL;
}

FactReader *
read_remote_groups(const Hierarchy *hierarchy, const Measure *measure)
{
	FactColumns columns = {.filter = NO_COLUMN, .links = 0, .fact_id = NO_COLUMN};
	List *keys = measure_link_parts(measure);
	const char *sql;
	List *types;
	BulkQuery query;
	FactReader *reader;
	GucScope settings;

	columns.groups = measure->group_by ? list_length(keys) : NO_COLUMN;
	keys = list_concat(keys, measure->group_by);
	columns.routing = routing_select(measure, &keys);
	columns.value = measure->aggregate == AGGREGATE_COUNT ? NO_COLUMN : list_length(keys);
	if (aggregate_info(measure->aggregate)->is_distinct)
		keys = lappend(keys, measure->value);
	sql = grouping_query(measure, keys);
	if (sql == NULL)
		return NULL;

	types = expression_list_types(keys);
	if (aggregate_info(measure->aggregate)->is_numeric)
		types = lappend_oid(types, NUMERICOID);
	columns.counts = list_length(types);
	types = list_concat(types, list_make2_oid(INT8OID, INT8OID));
	reader = fact_reader_create(hierarchy, measure, columns);

	/* This does for named partitions what pruning would have done: a filter spares whole shards. */
	settings = guc_scope_begin();
	guc_set("constraint_exclusion", "on");
	query = bulk_query_plan(sql, measure->facts->inputs);
	read_facts(&query, types, list_make1(reader));
	guc_scope_end(settings);
	return reader;
}
