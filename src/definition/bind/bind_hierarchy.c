/*
 * Binds a hierarchy step. The input's edges go as arrays to the functions in
 * exec/hierarchy_step.c, whose rows are joined back to the input.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "definition/bind/bind.h"
#include "fold/aggregate.h"

/* The columns of the select that every function reads. */
enum
{
	EDGE_ID,
	EDGE_PARENT,
	EDGE_WEIGHT,
	EDGE_VALUES
};

static SqlValue
key_field(Binding *binding, const Select *input, const char *name)
{
	return sql_plain(sql_convert(require_field(binding, input, "s", name), VALUE_TEXT,
								 step_place(binding->step, name)));
}

static SqlValue
number_field(Binding *binding, const Select *input, const char *name)
{
	SqlValue value = require_field(binding, input, "s", name);

	if (value.type != VALUE_NUMBER)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("%s is %s, and the hierarchy needs a number",
					   step_place(binding->step, name), value_type_name(value.type)),
				errhint("Declare the field as numeric, or convert it with a formula."));
	return sql_apply("%s::numeric", value, VALUE_NUMBER, NUMERICOID);
}

/* What the rollup takes for a total: always a number. */
static SqlValue
total_value(Binding *binding, const Select *input, const AggregateField *total)
{
	if (total->field == NULL)
		return (SqlValue){.sql = "1::numeric", .type = VALUE_NUMBER, .storage = NUMERICOID};
	if (total->statistic != STATISTIC_COUNT && total->statistic != STATISTIC_UNIQUE)
		return number_field(binding, input, total->field);
	return sql_apply(
		total->statistic == STATISTIC_COUNT
			? "CASE WHEN %s IS NOT NULL THEN 1::numeric END"
			: "CASE WHEN %1$s IS NOT NULL THEN dense_rank() OVER (ORDER BY %1$s)::numeric END",
		require_field(binding, input, "s", total->field), VALUE_NUMBER, NUMERICOID);
}

static Select *
bind_edges(Binding *binding, Select *input)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	Select *edges = new_select_from(binding, input);
	SqlValue id = key_field(binding, input, hierarchy->self_field);
	SqlValue weight = {.sql = "NULL::numeric", .type = VALUE_NUMBER, .storage = NUMERICOID};
	ListCell *cell;

	if (hierarchy->percentage_field != NULL)
		weight = sql_apply("trim_scale(COALESCE(%s, 100) * 0.01)",
						   number_field(binding, input, hierarchy->percentage_field), VALUE_NUMBER,
						   NUMERICOID);
	select_add(edges, "id", id);
	select_add(edges, "parent", key_field(binding, input, hierarchy->parent_field));
	select_add(edges, "weight", weight);
	foreach (cell, hierarchy->totals)
		select_add_spare(edges, "value", total_value(binding, input, lfirst(cell)));
	edges->clauses = psprintf("%s\nWHERE %s IS NOT NULL", edges->clauses, select_use(edges, id));
	return edges;
}

static char *
gather(Select *select, const Select *edges, int column)
{
	return psprintf("pg_catalog.array_agg(%s)",
					select_use(select, sql_of_column(list_nth(edges->columns, column), "s")));
}

/* In a select list the function streams its rows, and needs no nested loop. */
static void
call_on_edges(Select *select, Select *edges, const char *function, const char *more_arguments)
{
	select->clauses = psprintf("FROM (SELECT hierroll.%s(%s, %s, %s, %s) AS r\n      FROM %s) f",
							   function, quote_literal_cstr(select->step->name),
							   gather(select, edges, EDGE_ID), gather(select, edges, EDGE_PARENT),
							   more_arguments, select_read(select, edges, "s"));
	select->hides_statistics = true;
}

static Column *
add_result(Select *select, const char *name, ValueType type)
{
	return select_add(select, name,
					  (SqlValue){psprintf("(f.r).%s", name), type, value_type_oid(type)});
}

/* Joins a function's results, whose first column is the id, to the rows. */
static Select *
join_results(Binding *binding, Select *rows, Select *results)
{
	Select *select = new_select_from(binding, rows);
	SqlValue id = key_field(binding, rows, binding->step->hierarchy.self_field);
	const char *joined = select_read(select, results, "h");

	select->clauses =
		psprintf("%s\nLEFT JOIN %s ON %s = %s", select->clauses, joined, select_use(select, id),
				 select_use(select, sql_of_column(linitial(results->columns), "h")));
	select_pass_all(select, rows, "s");
	return select;
}

static void
add_path_field(Select *select, const char *name, Column *result, bool is_system)
{
	SqlValue value = sql_of_column(result, "h");

	value.is_system = is_system;
	if (name != NULL)
		select_put(select, name, value);
}

static Select *
add_paths(Binding *binding, Select *rows, Select *edges)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	bool several_parents = hierarchy->percentage_field != NULL;
	Select *paths = new_select(binding);
	Select *select;

	call_on_edges(paths, edges, "node_paths",
				  psprintf("include_self => %s, leading_separator => %s, several_parents => %s",
						   hierarchy->includes_self ? "true" : "false",
						   hierarchy->path_starts_with_separator ? "true" : "false",
						   several_parents ? "true" : "false"));
	add_result(paths, "id", VALUE_TEXT);
	add_result(paths, "path", VALUE_TEXT);
	add_result(paths, "ancestors", VALUE_MULTI);
	add_result(paths, "parent", VALUE_TEXT);

	/* Each row gets the lowest of the routes through its own parent. */
	if (several_parents)
	{
		paths->distinct = " DISTINCT ON ((f.r).id, (f.r).parent)";
		paths->clauses = psprintf("%s\nORDER BY (f.r).id, (f.r).parent, (f.r).path COLLATE \"C\"",
								  paths->clauses);
	}
	select = join_results(binding, rows, paths);
	if (several_parents)
		select->clauses = psprintf(
			"%1$s\nAND (%2$s = %3$s OR %2$s IS NULL AND COALESCE(%3$s IN (h.id, '', '0'), true))",
			select->clauses, select_use(select, sql_of_column(llast(paths->columns), "h")),
			select_use(select, key_field(binding, rows, hierarchy->parent_field)));
	add_path_field(select, hierarchy->path_field, lsecond(paths->columns),
				   hierarchy->path_is_system);
	add_path_field(select, hierarchy->ancestors_field, lthird(paths->columns),
				   hierarchy->ancestors_are_system);
	return select;
}

static Select *
add_total(Binding *binding, Select *rows, Select *edges, int index)
{
	static const Aggregate aggregates[] = {[STATISTIC_SUM] = AGGREGATE_SUM,
										   [STATISTIC_COUNT] = AGGREGATE_COUNT,
										   [STATISTIC_UNIQUE] = AGGREGATE_COUNT_DISTINCT,
										   [STATISTIC_MIN] = AGGREGATE_MIN,
										   [STATISTIC_MAX] = AGGREGATE_MAX,
										   [STATISTIC_AVG] = AGGREGATE_AVG};
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	const AggregateField *total = list_nth(hierarchy->totals, index);
	Select *totals = new_select(binding);
	Select *select;

	Assert(total->statistic <= STATISTIC_AVG);
	call_on_edges(
		totals, edges, "node_totals",
		psprintf("%s, '%s', weights => %s, warns => %s", gather(totals, edges, EDGE_VALUES + index),
				 aggregate_info(aggregates[total->statistic])->name,
				 hierarchy->percentage_field ? gather(totals, edges, EDGE_WEIGHT) : "NULL",
				 index == 0 && hierarchy->path_field == NULL ? "true" : "false"));
	add_result(totals, "id", VALUE_TEXT);
	add_result(totals, "total", VALUE_NUMBER);
	select = join_results(binding, rows, totals);
	select_add(select, total->alias, sql_of_column(lsecond(totals->columns), "h"));
	return select;
}

Select *
bind_hierarchy(Binding *binding, Select *input)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	Select *edges = bind_edges(binding, input);
	Select *rows = input;

	for (int i = 0; i < list_length(hierarchy->totals); i++)
		rows = add_total(binding, rows, edges, i);
	/* With several parents there can be exponentially many paths, which totals do not need. */
	return rows != input && hierarchy->path_field == NULL ? rows : add_paths(binding, rows, edges);
}
