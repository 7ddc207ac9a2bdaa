/*
 * Binds a hierarchy step. Each row's id, parent and amounts go to the window function in
 * exec/hierarchy_step.c, which gives the row its path and totals.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "definition/bind/key_match.h"
#include "fold/aggregate.h"
#include "pg/strings.h"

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
	SqlValue value;

	if (total->field == NULL)
		return (SqlValue){.sql = "1::numeric", .type = VALUE_NUMBER, .storage = NUMERICOID};
	if (total->statistic != STATISTIC_COUNT && total->statistic != STATISTIC_UNIQUE)
		return number_field(binding, input, total->field);
	value = require_field(binding, input, "s", total->field);
	if (total->statistic == STATISTIC_COUNT)
		return sql_apply("CASE WHEN %s IS NOT NULL THEN 1::numeric END", value, VALUE_NUMBER,
						 NUMERICOID);
	return sql_apply(
		"CASE WHEN %1$s IS NOT NULL THEN dense_rank() OVER (ORDER BY %1$s)::numeric END",
		grouping_key(binding, value), VALUE_NUMBER, NUMERICOID);
}

/* The row as a hierroll.node_input. */
static SqlValue
node_input(Binding *binding, const Select *input)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	SqlValue id = key_field(binding, input, hierarchy->self_field);
	SqlValue parent = key_field(binding, input, hierarchy->parent_field);
	SqlValue weight = {.sql = "NULL"};
	List *amounts = NIL;
	List *uses;
	ListCell *cell;

	if (hierarchy->percentage_field != NULL)
		weight = sql_apply("trim_scale(COALESCE(%s, 100) * 0.01)",
						   number_field(binding, input, hierarchy->percentage_field), VALUE_NUMBER,
						   NUMERICOID);
	uses = list_concat(list_concat_copy(id.uses, parent.uses), weight.uses);
	foreach (cell, hierarchy->totals)
	{
		SqlValue amount = total_value(binding, input, lfirst(cell));

		amounts = lappend(amounts, unconstify(char *, amount.sql));
		uses = list_concat(uses, amount.uses);
	}
	return (SqlValue){
		.sql = psprintf("ROW(%s, %s, %s, %s)::hierroll.node_input", id.sql, parent.sql, weight.sql,
						amounts ? psprintf("ARRAY[%s]", join_strings(amounts, ", ")) : "NULL"),
		.uses = uses};
}

/* A count that is shared among parents is a sum of ones. */
static char *
aggregate_names(const HierarchyStep *hierarchy)
{
	static const Aggregate aggregates[] = {[STATISTIC_SUM] = AGGREGATE_SUM,
										   [STATISTIC_COUNT] = AGGREGATE_COUNT,
										   [STATISTIC_UNIQUE] = AGGREGATE_COUNT_DISTINCT,
										   [STATISTIC_MIN] = AGGREGATE_MIN,
										   [STATISTIC_MAX] = AGGREGATE_MAX,
										   [STATISTIC_AVG] = AGGREGATE_AVG};
	List *names = NIL;
	ListCell *cell;

	foreach (cell, hierarchy->totals)
	{
		Statistic statistic = ((AggregateField *) lfirst(cell))->statistic;

		Assert(statistic <= (hierarchy->percentage_field ? STATISTIC_COUNT : STATISTIC_AVG));
		if (hierarchy->percentage_field != NULL)
			statistic = STATISTIC_SUM;
		names = lappend(names, pstrdup(aggregate_info(aggregates[statistic])->name));
	}
	return strings_to_array_literal(names);
}

/* Returns the input's rows, with a hierroll.node_result as their last column. */
static Select *
add_results(Binding *binding, Select *input)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	bool has_paths = hierarchy->path_field != NULL || hierarchy->ancestors_field != NULL;
	Select *inputs = new_select_from(binding, input);
	Select *results;
	SqlValue value;

	/* The function reads each row twice, and the fence has its argument computed once. */
	select_pass_all(inputs, input, "s");
	value = sql_of_column(select_add_spare(inputs, "input", node_input(binding, input)), "s");
	inputs->clauses = psprintf("%s\nOFFSET 0", inputs->clauses);

	value.sql = psprintf("hierroll.node_results(%s, %s, %s, %s, %s, %s, %s) OVER ()", value.sql,
						 quote_literal_cstr(binding->step->name),
						 quote_literal_cstr(aggregate_names(hierarchy)),
						 hierarchy->percentage_field != NULL ? "true" : "false",
						 has_paths ? quote_literal_cstr(hierarchy->separator) : "NULL",
						 hierarchy->path_starts_with_separator ? "true" : "false",
						 hierarchy->includes_self ? "true" : "false");
	results = new_select_from(binding, inputs);
	select_pass_all(results, inputs, "s");
	select_add_spare(results, "result", value);
	return results;
}

static SqlValue
result_part(const Select *results, const char *part, ValueType type)
{
	return sql_apply(psprintf("(%%s).%s", part), sql_of_column(llast(results->columns), "s"), type,
					 value_type_oid(type));
}

static void
add_path_field(Select *select, const char *name, SqlValue value, bool is_system)
{
	if (name == NULL)
		return;
	if (select->step->hierarchy.empty_path_is_null)
		value = sql_apply(value.type == VALUE_TEXT ? "NULLIF(%s, '')" : "NULLIF(%s, '{}')", value,
						  value.type, value.storage);
	value.is_system = is_system;
	select_put(select, name, value);
}

/* All the rows of an id have its totals, so any one will do that has its longest form. */
static void
keep_one_row_for_each_id(Binding *binding, Select *select, const Select *results)
{
	List *fields = binding->step->hierarchy.group_by;
	List *keys = NIL;
	List *longest_first = NIL;
	ListCell *cell;

	foreach (cell, fields)
	{
		SqlValue shown = require_field(binding, results, "s", lfirst(cell));
		SqlValue key = grouping_key(binding, shown);

		if (key.sql != shown.sql)
			longest_first = lappend(longest_first, psprintf("length(%s) DESC", shown.sql));
		shown.is_unique = list_length(fields) == 1;
		select_add(select, lfirst(cell), shown);
		keys = lappend(keys, select_use(select, key));
	}
	select->distinct = psprintf(" DISTINCT ON (%s)", join_strings(keys, ", "));
	select->clauses =
		psprintf("%s\nWHERE %s IS NOT NULL", select->clauses, (char *) linitial(keys));
	if (longest_first != NIL)
		select->clauses = psprintf("%s\nORDER BY %s", select->clauses,
								   join_strings(list_concat(keys, longest_first), ", "));
}

Select *
bind_hierarchy(Binding *binding, Select *input)
{
	const HierarchyStep *hierarchy = &binding->step->hierarchy;
	Select *results = add_results(binding, input);
	Select *select = new_select_from(binding, results);
	ListCell *cell;

	select->hides_statistics = true;
	if (hierarchy->group_by != NIL)
		keep_one_row_for_each_id(binding, select, results);
	else
		for (int i = 0; i < list_length(input->columns); i++)
			select_pass(select, list_nth(results->columns, i), "s");
	foreach (cell, hierarchy->totals)
		select_add(select, ((AggregateField *) lfirst(cell))->alias,
				   result_part(results, psprintf("totals[%d]", foreach_current_index(cell) + 1),
							   VALUE_NUMBER));
	add_path_field(select, hierarchy->path_field, result_part(results, "path", VALUE_TEXT),
				   hierarchy->path_is_system);
	add_path_field(select, hierarchy->ancestors_field,
				   result_part(results, "ancestors", VALUE_MULTI), hierarchy->ancestors_are_system);
	return select;
}
