/* Binds a definition's steps in order. The simple kinds of step are here, with what all share. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "definition/bind/key_match.h"
#include "definition/bind/needs.h"
#include "definition/bind/open_text.h"
#include "pg/memory.h"
#include "pg/strings.h"

Select *
new_select(Binding *binding)
{
	Select *select = palloc0(sizeof(Select));
	const char *name = binding->step->name;

	CHECK_FOR_INTERRUPTS();
	job_check_memory(CurrentMemoryContext, 0);
	select->number = list_length(binding->selects);
	binding->selects = lappend(binding->selects, select);

	/* bind_steps gives a step's last select the step's own name. */
	do
		name = psprintf("%s #%d", name, list_length(binding->selects));
	while (graph_find_step(binding->graph, name) != NULL);
	select->name = short_name(name);
	select->step = binding->step;
	return select;
}

Select *
new_select_from(Binding *binding, Select *input)
{
	Select *select = new_select(binding);

	select->clauses = psprintf("FROM %s", select_read(select, input, "s"));
	return select;
}

bool
field_reader_give(FieldReader *reader, Column *column, Operand *operand)
{
	if (column == NULL)
		return false;
	*operand = sql_operand(sql_of_column(column, reader->alias));
	reader->uses = lappend(reader->uses, column);
	return true;
}

static bool
resolve_field(void *context, const char *name, Operand *operand)
{
	FieldReader *reader = context;

	return field_reader_give(reader, select_find(reader->input, name), operand);
}

void
field_reader_init(FieldReader *reader, Binding *binding, const Select *input, const char *alias)
{
	*reader = (FieldReader){.scope = {.context = reader,
									  .field = resolve_field,
									  .variable = resolve_variable,
									  .implied_columns = binding->graph->has_implied_fields},
							.binding = binding,
							.input = input,
							.alias = alias};

	/* Only a run needs to know the fiscal year. */
	reader->scope.fiscal_year_starts =
		Max(binding->definition->options.fiscal_year_starts, binding->mode != BIND_TO_RUN);
}

bool
find_field(Binding *binding, const Select *input, const char *alias, const char *name,
		   SqlValue *value)
{
	Column *column = select_find(input, name);
	FieldReader reader;
	Operand operand = {0};

	if (column != NULL)
	{
		*value = sql_of_column(column, alias);
		return true;
	}
	field_reader_init(&reader, binding, input, alias);
	if (!scope_find_field(&reader.scope, name, &operand))
		return false;
	*value = sql_of_operand(operand, reader.uses);
	return true;
}

SqlValue
require_field(Binding *binding, const Select *input, const char *alias, const char *name)
{
	SqlValue value;
	List *names = NIL;

	if (find_field(binding, input, alias, name, &value))
		return value;
	for (int i = 0; i < Min(list_length(input->columns), 30); i++)
		names = lappend(names, psprintf("\"%s\"", ((Column *) list_nth(input->columns, i))->name));
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s does not exist", step_place(binding->step, name)),
			errdetail("Its input \"%s\" has %s%s.", input->step->name,
					  names ? join_strings(names, ", ") : "no fields",
					  list_length(names) < list_length(input->columns) ? " and more" : ""),
			errhint("Name a field as the input does, by its alias and in the same case."));
}

const char *
bind_condition(Binding *binding, Select *select, const Select *input, const Formula *condition)
{
	FieldReader reader;
	const char *sql;

	field_reader_init(&reader, binding, input, "s");
	sql = formula_condition_sql(condition, &reader.scope);
	select->uses = list_concat(select->uses, reader.uses);
	return sql;
}

static Select *
bind_filter(Binding *binding, Select *input)
{
	const FilterStep *filter = &binding->step->filter;
	const Formula *condition =
		filter->variable ? filter_variable_condition(binding, filter->variable) : filter->condition;
	Select *select = new_select_from(binding, input);

	select_pass_all(select, input, "s");
	if (condition != NULL)
		select->clauses = psprintf("%s\nWHERE %s", select->clauses,
								   bind_condition(binding, select, input, condition));
	return select;
}

static Select *
bind_slice(Binding *binding, Select *input)
{
	const SliceStep *slice = &binding->step->slice;
	Select *select;
	ListCell *cell;

	/* A recipe's schema node drops nothing itself, and its schema makes the step's select. */
	if (slice->fields == NIL && !slice->keeps && binding->step->schemas != NIL)
		return input;
	select = new_select_from(binding, input);
	foreach (cell, input->columns)
		if ((find_string(slice->fields, ((Column *) lfirst(cell))->name) >= 0) == slice->keeps)
			select_pass(select, lfirst(cell), "s");

	/* An implied field becomes a real one if it is kept. */
	foreach (cell, slice->fields)
	{
		SqlValue value = require_field(binding, input, "s", lfirst(cell));

		if (slice->keeps && select_find(select, lfirst(cell)) == NULL)
			select_add(select, lfirst(cell), value);
	}
	return select;
}

SqlValue
bind_statistic(Statistic statistic, SqlValue argument, const char *place)
{
	static const char *const calls[] = {
		[STATISTIC_SUM] = "sum(%s)::numeric",
		[STATISTIC_AVG] = "avg(%s)",
		[STATISTIC_STDDEV] = "stddev_samp(%s)",
		[STATISTIC_STDDEV_POP] = "stddev_pop(%s)",
		[STATISTIC_VARIANCE] = "var_samp(%s)",
		[STATISTIC_VARIANCE_POP] = "var_pop(%s)",
		/* percentile_cont would go through floating point. */
		[STATISTIC_MEDIAN] =
			"trim_scale((pg_catalog.percentile_disc(0.5) WITHIN GROUP (ORDER BY %1$s)::numeric + "
			"pg_catalog.percentile_disc(0.5) WITHIN GROUP (ORDER BY %1$s DESC)::numeric) * 0.5)"};
	bool is_min = statistic == STATISTIC_MIN;

	if (statistic == STATISTIC_COUNT)
		return sql_apply("pg_catalog.count(%s)", argument, VALUE_NUMBER, INT8OID);
	if (statistic == STATISTIC_UNIQUE)
		return sql_apply("pg_catalog.count(DISTINCT %s)", sql_sortable(argument), VALUE_NUMBER,
						 INT8OID);
	if ((is_min || statistic == STATISTIC_MAX) && argument.type == VALUE_BOOLEAN)
		return sql_apply(is_min ? "bool_and(%s)" : "bool_or(%s)", argument, VALUE_BOOLEAN, BOOLOID);
	if (is_min || statistic == STATISTIC_MAX)
	{
		if (argument.storage == UUIDOID)
			argument = sql_plain(argument);
		return sql_default_collation(sql_apply(is_min ? "pg_catalog.min(%s)" : "pg_catalog.max(%s)",
											   sql_sortable(argument), argument.type,
											   argument.storage));
	}
	if (argument.type != VALUE_NUMBER)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("%s is %s, and the aggregate function needs a number", place,
					   value_type_name(argument.type)),
				errhint("Declare the field as numeric, or convert it with a formula."));
	return sql_apply(calls[statistic], argument, VALUE_NUMBER, NUMERICOID);
}

static Select *
bind_aggregate(Binding *binding, Select *input)
{
	const AggregateStep *aggregate = &binding->step->aggregate;
	Select *select = new_select_from(binding, input);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, aggregate->group_by)
	{
		SqlValue shown = require_field(binding, input, "s", lfirst(cell));
		SqlValue key = grouping_key(binding, shown);

		/* A group that has both forms of an id shows the long one. */
		if (key.sql != shown.sql)
			shown.sql = bind_statistic(STATISTIC_MAX, shown, NULL).sql;
		shown.is_unique = list_length(aggregate->group_by) == 1;
		select_add(select, lfirst(cell), shown);
		keys = lappend(keys, select_use(select, key));
	}
	foreach (cell, aggregate->fields)
	{
		const AggregateField *field = lfirst(cell);
		SqlValue argument = field->field ? require_field(binding, input, "s", field->field)
										 : (SqlValue){.sql = field->condition ? "1" : "*"};

		if (field->statistic == STATISTIC_UNIQUE)
			argument = grouping_key(binding, argument);
		if (field->condition != NULL)
			argument.sql =
				psprintf("CASE WHEN %s THEN %s END",
						 bind_condition(binding, select, input, field->condition), argument.sql);
		select_add(
			select, field->alias,
			bind_statistic(field->statistic, argument, step_place(binding->step, field->field)));
	}
	select->clauses =
		psprintf("%s\nGROUP BY %s", select->clauses, keys ? join_strings(keys, ", ") : "()");
	select->hides_statistics = true;
	return select;
}

static SqlValue
written_value(Binding *binding, const Select *input, const WriteField *field)
{
	FieldReader reader;
	Operand variable;

	field_reader_init(&reader, binding, input, "s");
	if (field->is_variable && resolve_variable(&reader, field->source, &variable))
		return sql_of_operand(variable, NIL);
	return require_field(binding, input, "s", field->source);
}

/* The rows that a step would write, under the names of the target's fields. */
static Select *
bind_written_fields(Binding *binding, Select *input, List *fields)
{
	Select *select = new_select_from(binding, input);
	ListCell *cell;

	if (fields == NIL)
		select_pass_all(select, input, "s");
	foreach (cell, fields)
	{
		const WriteField *field = lfirst(cell);

		select_add(select,
				   field->relationship ? psprintf("%s.%s", field->relationship, field->target)
									   : field->target,
				   written_value(binding, input, field));
	}
	return select;
}

static Select *
bind_step(Binding *binding, List *inputs)
{
	const Step *step = binding->step;

	switch (step->kind)
	{
		case STEP_SOURCE:
			return bind_source(binding);
		case STEP_FILTER:
			return bind_filter(binding, linitial(inputs));
		case STEP_COMPUTE:
			return bind_compute(binding, linitial(inputs));
		case STEP_SLICE:
			return bind_slice(binding, linitial(inputs));
		case STEP_JOIN:
			Assert(list_length(inputs) == 2);
			if (step->join.right_prefix != NULL)
				return bind_whole_join(binding, linitial(inputs), lsecond(inputs));
			return bind_join(binding, linitial(inputs), lsecond(inputs));
		case STEP_APPEND:
			if (step->append.is_mapped)
				return bind_mapped_append(binding, linitial(inputs), lsecond(inputs));
			return bind_append(binding, inputs);
		case STEP_AGGREGATE:
			return bind_aggregate(binding, linitial(inputs));
		case STEP_HIERARCHY:
			return bind_hierarchy(binding, linitial(inputs));
		case STEP_DATASET:
			return bind_written_fields(binding, linitial(inputs), step->dataset.fields);
		case STEP_WRITE:
			return bind_written_fields(binding, linitial(inputs), step->write.fields);
		case STEP_NONE:
			break;
	}
	return NULL;
}

static void
mark_system_fields(const Select *select, List *names, bool is_system)
{
	ListCell *cell;

	foreach (cell, names)
	{
		Column *column = select_find(select, lfirst(cell));

		if (column != NULL)
			column->value.is_system = is_system;
	}
}

/* Any step but these may leave a number NULL: from a blank, a missing match or a formula. */
static Select *
fill_measures(Binding *binding, Select *input)
{
	StepKind kind = binding->step->kind;
	Select *select;
	ListCell *cell;

	if (binding->definition->options.null_measures || binding->mode == BIND_TO_CHECK ||
		kind == STEP_FILTER || kind == STEP_SLICE || kind == STEP_DATASET || kind == STEP_WRITE)
		return input;
	select = new_select_from(binding, input);
	select->is_cheap = input->is_cheap;
	select_pass_all(select, input, "s");
	foreach (cell, input->columns)
	{
		Column *column = lfirst(cell);
		SqlValue value = sql_of_column(column, "s");

		if (value.type != VALUE_NUMBER || value.is_hidden)
			continue;
		value.sql = psprintf("COALESCE(%s, 0::%s)", value.sql, format_type_be(value.storage));
		value.is_unique = false;
		select_put(select, column->name, value);
	}
	return select;
}

void
refuse_unsupported(const Step *step)
{
	if (step->unsupported != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("node \"%s\" cannot run: %s", step->name, step->unsupported),
				errhint("hierroll.definition_nodes lists all such nodes. Change or remove them, "
						"and import the definition again."));
}

/* Returns NULL if the step gives no rows, or if a check without tables cannot tell its fields. */
static Select *
bind_after_inputs(Binding *binding)
{
	const Step *step = binding->step;
	List *inputs = NIL;
	Select *select;
	ListCell *cell;

	foreach (cell, step->inputs)
	{
		const Step *input = lfirst(cell);

		Assert(input->number < step->number);
		if (input->kind == STEP_NONE && input->unsupported == NULL)
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("input \"%s\" of node \"%s\" has no rows", input->name, step->name),
					errhint("Read from another node."));
		inputs = lappend(inputs, binding->outputs[input->number]);
	}
	if (step->unsupported != NULL || list_member_ptr(inputs, NULL) ||
		(select = bind_step(binding, inputs)) == NULL)
		return NULL;
	foreach (cell, step->schemas)
		select = bind_schema(binding, lfirst(cell), select);
	select = fill_measures(binding, select);
	select->name = short_name(step->name);
	mark_system_fields(select, step->system_fields, true);
	mark_system_fields(select, step->visible_fields, false);
	return select;
}

static void
bind_steps(Binding *binding, List *steps, bool with_targets)
{
	List *all = binding->graph->steps;
	bool *wanted = palloc0(list_length(all) * sizeof(bool));
	ErrorContextCallback context = {error_context_stack, step_error_context, &binding->step};
	ListCell *cell;

	foreach (cell, steps)
		wanted[((Step *) lfirst(cell))->number] = true;
	for (int i = list_length(all) - 1; i >= 0; i--)
	{
		const Step *step = list_nth(all, i);

		Assert(step->number == i);
		if (!wanted[i])
			continue;
		if (binding->mode != BIND_TO_CHECK)
			refuse_unsupported(step);
		foreach (cell, step->inputs)
			wanted[((Step *) lfirst(cell))->number] = true;
	}
	check_variable_values(binding);
	if (binding->mode != BIND_TO_CHECK)
	{
		binding->traces = trace_fields(binding->sources, binding->targets,
									   binding->definition->options.types, wanted);
		refuse_missing_needs(binding, wanted, with_targets);
	}
	if (binding->mode == BIND_TO_RUN)
		refuse_open_text(binding->traces);

	binding->outputs = palloc0(list_length(all) * sizeof(Select *));
	error_context_stack = &context;
	foreach (cell, all)
	{
		binding->step = lfirst(cell);
		if (wanted[binding->step->number])
			binding->outputs[binding->step->number] = bind_after_inputs(binding);
	}
	error_context_stack = context.previous;
}

static Binding *
binding_create(const Definition *definition, BindMode mode, const Doc *values)
{
	Binding *binding = palloc0(sizeof(Binding));

	binding->definition = definition;
	binding->graph = definition->graph;
	binding->mode = mode;
	binding->sources = &definition->sources;
	binding->targets = &definition->targets;
	binding->values = values;
	return binding;
}

Binding *
definition_bind(const Definition *definition, BindMode mode, const Doc *values, List *steps)
{
	Binding *binding = binding_create(definition, mode, values);

	bind_steps(binding, steps, false);
	return binding;
}

Binding *
definition_bind_writes(const Definition *definition, BindMode mode, const Doc *values)
{
	Binding *binding = binding_create(definition, mode, values);

	bind_steps(binding, definition->graph->writes, true);
	return binding;
}
