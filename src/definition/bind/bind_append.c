/* Binds an append step as the UNION ALL of its inputs, whose fields are matched by name. */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "definition/bind/bind.h"
#include "pg/cast.h"

/* The planner's time grows with the square of a UNION's arms. */
#define MAX_UNION_ARMS 16

/* Widens a column of the result for the same field of one more input. */
static void
widen_type(const Step *step, Column *column, const Column *next, const Select *input)
{
	ValueType type;

	if (column->value.is_absent)
		column->value = sql_of_column(unconstify(Column *, next), "s");
	type = sql_common_type(column->value, next->value);
	if (type == VALUE_UNKNOWN)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("%s has different types in its inputs", step_place(step, next->name)),
				errdetail("It is %s in \"%s\", and %s before that.",
						  value_type_name(next->value.type), input->step->name,
						  value_type_name(column->value.type)),
				errhint("Convert one of them with a formula."));
	if (column->value.storage != next->value.storage)
		column->value.storage =
			is_integer_type(column->value.storage) && is_integer_type(next->value.storage)
				? INT8OID
				: value_type_oid(type);
	column->value.type = type;
	column->value.is_unique = false;
	column->value.is_implied &= next->value.is_implied;
	column->value.may_be_number |= next->value.may_be_number;
	column->value.source = NULL;
}

static SqlValue
appended_value(SqlValue value, ValueType type, const char *place)
{
	/* One text is one member, whatever separators it holds. */
	if (value.type != VALUE_MULTI && type == VALUE_MULTI)
		return sql_apply("NULLIF(ARRAY[%s], ARRAY[NULL::text])", sql_cast(value, TEXTOID), type,
						 TEXTARRAYOID);
	return sql_convert(value, type, place);
}

static void
add_arms(const Step *step, Column *column, List *inputs)
{
	const char *place = step_place(step, column->name);
	ListCell *cell;

	column->value.uses = NIL;
	foreach (cell, inputs)
	{
		Column *found = select_find(lfirst(cell), column->name);
		SqlValue arm = {"NULL"};

		if (found != NULL && !found->value.is_absent)
			arm = appended_value(sql_of_column(found, "s"), column->value.type, place);
		else if (found == NULL && !step->append.allows_disjoint)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
					errmsg("%s is missing from input \"%s\"", place,
						   ((Select *) lfirst(cell))->step->name),
					errhint("Give all inputs the same fields, or allow a disjoint schema."));
		arm = sql_cast(arm, column->value.storage);
		column->arms = lappend(column->arms, unconstify(char *, arm.sql));
		column->value.uses = list_concat(column->value.uses, arm.uses);
	}
}

/* An Id that the document does not list is no reason to refuse inputs that have none. */
static bool
is_left_out(const Step *step, const Column *column, List *inputs)
{
	ListCell *cell;

	if (column->value.is_hidden)
		return true;
	if (!column->value.is_implied || step->append.allows_disjoint)
		return false;
	foreach (cell, inputs)
		if (select_find(lfirst(cell), column->name) == NULL)
			return true;
	return false;
}

Select *
bind_append(Binding *binding, List *inputs)
{
	Select *select;
	ListCell *cell;
	ListCell *field;

	if (list_length(inputs) > MAX_UNION_ARMS)
	{
		List *groups = NIL;

		for (int i = 0; i < list_length(inputs); i += MAX_UNION_ARMS)
			groups = lappend(groups, bind_append(binding, list_truncate(list_copy_tail(inputs, i),
																		MAX_UNION_ARMS)));
		return bind_append(binding, groups);
	}

	select = new_select(binding);
	select->inputs = inputs;
	select->hides_statistics = true;
	foreach (cell, inputs)
		foreach (field, ((Select *) lfirst(cell))->columns)
		{
			Column *next = lfirst(field);
			Column *column = select_find(select, next->name);

			if (is_left_out(binding->step, next, inputs))
				continue;
			if (column == NULL)
				column = select_add(select, next->name, sql_of_column(next, "s"));
			if (!next->value.is_absent)
				widen_type(binding->step, column, next, lfirst(cell));
		}
	foreach (cell, select->columns)
		add_arms(binding->step, lfirst(cell), inputs);
	return select;
}
