/*
 * Binds what is said of a step's fields without listing them all: schemas, joins that keep every
 * field, and appends that map some.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "definition/bind/bind.h"
#include "pg/strings.h"

static void
check_sliced_fields(Binding *binding, const Schema *schema, const Select *input)
{
	ListCell *cell;

	if (schema->ignores_missing)
		return;
	foreach (cell, schema->slice.fields)
		require_field(binding, input, "s", lfirst(cell));
}

/* A restated type converts nothing, but a number takes its scale. */
static SqlValue
restate(SqlValue value, const Declaration *declared)
{
	if (value.type != VALUE_NUMBER || !declared->has_scale ||
		(declared->scale == 0 && is_integer_type(value.storage)))
		return value;
	return sql_apply(psprintf("round(%%s::numeric, %d)", declared->scale), value, VALUE_NUMBER,
					 NUMERICOID);
}

static bool
changes_fields(const Schema *schema, const Select *input)
{
	ListCell *cell;

	foreach (cell, input->columns)
	{
		const char *name = ((Column *) lfirst(cell))->name;

		if (!schema_keeps(schema, name) || schema_find_change(schema, name) != NULL)
			return true;
	}
	return false;
}

Select *
bind_schema(Binding *binding, const Schema *schema, Select *input)
{
	Select *select;
	ListCell *cell;

	check_sliced_fields(binding, schema, input);

	/* A join has often left out all that its schema drops, and each select costs planning. */
	if (input->step->number == binding->step->number && !changes_fields(schema, input))
		return input;
	select = new_select_from(binding, input);
	foreach (cell, input->columns)
	{
		Column *column = lfirst(cell);
		const FieldChange *change;

		CHECK_FOR_INTERRUPTS();
		if (!schema_keeps(schema, column->name))
			continue;

		/* An earlier field may have been given this one's name, which select_add refuses. */
		change = schema_find_change(schema, column->name);
		if (change != NULL)
			select_add(select, change->new_name,
					   restate(sql_of_column(column, "s"), &change->declared));
		else if (select_find(select, column->name) != NULL)
			select_add(select, column->name, sql_of_column(column, "s"));
		else
			select_pass(select, column, "s");
	}
	return select;
}

/* A lookup sorts by the fields that it takes, so those that the step drops are left out at once. */
static bool
is_dropped(const Step *step, const char *name)
{
	const Schema *schema = step->schemas != NIL ? linitial(step->schemas) : NULL;

	return schema != NULL && schema->ignores_missing && !schema_keeps(schema, name);
}

/* Where both sides have a name, the left field stays. */
static bool
left_has(const JoinStep *join, const Select *left, const char *name)
{
	size_t length = strlen(join->left_prefix);

	return strncmp(name, join->left_prefix, length) == 0 &&
		   select_find(left, name + length) != NULL;
}

Select *
bind_whole_join(Binding *binding, Select *left, Select *right)
{
	Step *listed = palloc(sizeof(Step));
	JoinStep *join = &listed->join;
	ListCell *cell;

	*listed = *binding->step;
	join->keeps_left = join->left_prefix[0] == '\0';
	if (!join->keeps_left)
		foreach (cell, left->columns)
		{
			const char *name = ((Column *) lfirst(cell))->name;

			join->fields =
				lappend(join->fields,
						make_join_field(false, name, psprintf("%s%s", join->left_prefix, name)));
		}
	foreach (cell, right->columns)
	{
		const char *name = ((Column *) lfirst(cell))->name;
		const char *alias = psprintf("%s%s", join->right_prefix, name);

		if (!is_dropped(listed, alias) && !left_has(join, left, alias))
			join->fields = lappend(join->fields, make_join_field(true, name, alias));
	}
	binding->step = listed;
	return bind_join(binding, left, right);
}

/* Files keep the mappings of fields that are gone, so those are skipped. */
Select *
bind_mapped_append(Binding *binding, Select *top, Select *bottom)
{
	Select *mapped = new_select_from(binding, bottom);
	ListCell *cell;

	foreach (cell, binding->step->append.mappings)
	{
		const JoinField *mapping = lfirst(cell);
		Column *column = select_find(bottom, mapping->name);

		if (column != NULL && select_find(mapped, mapping->alias) == NULL)
			select_add(mapped, mapping->alias, sql_of_column(column, "s"));
	}
	return bind_append(binding, list_make2(top, mapped));
}
