/*
 * Binds a compute step. Its fields are added in layers, each using only the layers below it.
 *
 * Every layer ends in OFFSET 0. Otherwise the planner would paste each formula into its users,
 * which can double the size of an expression at every node, and could evaluate it on rows that an
 * earlier node removes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "definition/bind/key_match.h"
#include "pg/strings.h"

typedef struct Layers
{
	FieldReader reader; /* first, so that a resolver's context is both */
	const ComputeStep *compute;
	const Select *input;
	Column *arrival; /* numbers the input's rows, in a relative step */
	Select *below;	 /* the input's columns, and then those computed so far */
	int *positions;	 /* of each field among those, or -1 */
	int current;	 /* the field being translated */

	/* For a field that reads its own previous value. */
	Select *other_rows; /* the layer that holds its window calls */
	List *window_columns;
	List *arguments; /* of char * */
} Layers;

static const ComputedField *
field_at(const Layers *layers, int index)
{
	return list_nth(layers->compute->fields, index);
}

/* An earlier field hides the input's field of its name, which hides a later field. */
static int
sibling_named(const Layers *layers, int user, const char *name)
{
	int count = list_length(layers->compute->fields);

	for (int i = user - 1; i >= 0; i--)
		if (strcmp(field_at(layers, i)->name, name) == 0)
			return i;
	if (select_find(layers->input, name) != NULL)
		return -1;
	for (int i = user; i < count; i++)
		if (strcmp(field_at(layers, i)->name, name) == 0)
			return i;
	return -1;
}

static int
sibling_behind(const Layers *layers, int user, const char *name)
{
	int sibling = sibling_named(layers, user, name);
	const char *date = implied_column_base(name);

	if (sibling < 0 && date != NULL && layers->reader.scope.implied_columns &&
		select_find(layers->input, name) == NULL)
		return sibling_named(layers, user, date);
	return sibling;
}

static bool
resolve_field(void *context, const char *name, Operand *operand)
{
	Layers *layers = context;
	int sibling = sibling_named(layers, layers->current, name);

	if (sibling < 0)
		return select_find(layers->input, name) != NULL &&
			   field_reader_give(&layers->reader, select_find(layers->below, name), operand);
	return layers->positions[sibling] >= 0 &&
		   field_reader_give(&layers->reader,
							 list_nth(layers->below->columns, layers->positions[sibling]), operand);
}

static const char *
over_window(void *context, const char *call, WindowFrame frame)
{
	static const char *const windows[] = {
		[FRAME_ROW] = "w",
		[FRAME_PEERS] = "peers",
		[FRAME_PARTITION] = "(w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"};

	return psprintf("%s OVER %s", call, windows[frame]);
}

static SqlValue
translate_field(Layers *layers, const FormulaScope *scope)
{
	const ComputedField *field = field_at(layers, layers->current);
	Operand operand;
	SqlValue value;

	layers->reader.uses = NIL;
	operand = formula_value_sql(field->formula, scope, &field->declared);
	if (field->declared.type != VALUE_UNKNOWN)
		operand.calendar = field->calendar;
	value = sql_of_operand(operand, layers->reader.uses);
	return sql_with_default(value, field->default_text, &field->declared,
							step_place(layers->reader.binding->step, field->name));
}

static char *
window_sql(List *partition, List *order)
{
	List *parts = NIL;

	if (partition != NIL)
		parts = lappend(parts, psprintf("PARTITION BY %s", join_strings(partition, ", ")));
	if (order != NIL)
		parts = lappend(parts, psprintf("ORDER BY %s", join_strings(order, ", ")));
	return join_strings(parts, " ");
}

/* The input's fields keep their names in every layer, and a check there gives the better error. */
static SqlValue
window_key(const Layers *layers, const char *name)
{
	Binding *binding = layers->reader.binding;

	require_field(binding, layers->input, "s", name);
	return require_field(binding, layers->below, "s", name);
}

/* Window "w" breaks ties by the order of arrival. Window "peers" leaves them, for the ranks. */
static void
add_windows(Layers *layers, Select *select)
{
	List *partition = NIL;
	List *order = NIL;
	const char *peers;
	ListCell *cell;

	Assert(layers->arrival != NULL);
	foreach (cell, layers->compute->partition_by)
	{
		SqlValue key = grouping_key(layers->reader.binding, window_key(layers, lfirst(cell)));

		partition = lappend(partition, select_use(select, sql_sortable(key)));
	}
	foreach (cell, layers->compute->order_by)
	{
		const SortKey *key = lfirst(cell);
		const char *nulls = key->descending ? " NULLS LAST" : " NULLS FIRST";
		const char *sql = select_use(select, sql_sortable(window_key(layers, key->field)));

		order = lappend(order, psprintf("%s%s%s", sql, key->descending ? " DESC" : "",
										layers->compute->nulls_are_lowest ? nulls : ""));
	}
	peers = window_sql(partition, order);
	order = lappend(order, select_use(select, require_field(layers->reader.binding, layers->below,
															"s", layers->arrival->name)));
	select->clauses = psprintf("%s\nWINDOW w AS (%s), peers AS (%s)", select->clauses,
							   window_sql(partition, order), peers);
}

static Select *
new_layer(Layers *layers, bool has_window)
{
	Select *select = new_select_from(layers->reader.binding, layers->below);

	if (has_window)
		add_windows(layers, select);

	/* A bare 0 needs a cast, and the planner then keeps workers from the layer. */
	select->clauses = psprintf("%s\nOFFSET '0'", select->clauses);
	select->hides_statistics = true;
	return select;
}

/*
 * A recurrence is one call of the window function hierroll.recurrence, which takes the formula as
 * SQL over $1, the previous value, and further arguments. Window calls cannot nest, so the formula
 * is translated twice: once to put its own window calls in a layer below, and once over parameters.
 */
static bool
resolve_own_previous(void *context, const char *name, Operand *operand)
{
	Layers *layers = context;
	const ComputedField *field = field_at(layers, layers->current);

	if (sibling_named(layers, layers->current, name) != layers->current)
		return false;
	*operand = (Operand){"$1", field->declared.type, false, field->calendar};
	return true;
}

static const char *
store_window(void *context, const char *call, WindowFrame frame)
{
	Layers *layers = context;
	SqlValue value = {.sql = over_window(context, call, frame),
					  .uses = list_copy(layers->reader.uses)};

	layers->window_columns =
		lappend(layers->window_columns, select_add_spare(layers->other_rows, "other row", value));
	return "NULL";
}

static const char *
add_argument(Layers *layers, const char *sql)
{
	layers->arguments = append_unique_string(layers->arguments, sql);
	return psprintf("$%d", find_string(layers->arguments, sql) + 2);
}

static const char *
window_argument(void *context, const char *call, WindowFrame frame)
{
	Layers *layers = context;
	Column *column = linitial(layers->window_columns);

	layers->window_columns = list_delete_first(layers->window_columns);
	layers->reader.uses = lappend(layers->reader.uses, column);
	return add_argument(layers, sql_of_column(column, "s").sql);
}

static bool
field_argument(void *context, const char *name, Operand *operand)
{
	if (!resolve_field(context, name, operand))
		return false;
	operand->sql = add_argument(context, operand->sql);
	return true;
}

static bool
variable_argument(void *context, const char *name, Operand *operand)
{
	if (!resolve_variable(context, name, operand))
		return false;
	operand->sql = add_argument(context, operand->sql);
	return true;
}

static void
add_recurrence(Layers *layers)
{
	const ComputedField *field = field_at(layers, layers->current);
	FormulaScope scope = layers->reader.scope;
	Select *select;
	SqlValue value;

	if (field->declared.type == VALUE_UNKNOWN)
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
				errmsg("%s reads its own previous value, and has no type",
					   step_place(layers->reader.binding->step, field->name)),
				errhint("Declare its type."));

	layers->other_rows = new_layer(layers, true);
	select_pass_all(layers->other_rows, layers->below, "s");
	scope.previous = resolve_own_previous;
	scope.window = store_window;
	translate_field(layers, &scope);
	layers->below = layers->other_rows;

	layers->arguments = NIL;
	scope.field = field_argument;
	scope.variable = variable_argument;
	scope.window = window_argument;
	value = translate_field(layers, &scope);
	Assert(layers->window_columns == NIL);
	value.sql = psprintf("hierroll.recurrence(%s, NULL::%s, %s) OVER w",
						 quote_literal_cstr(value.sql), format_type_be(value.storage),
						 layers->arguments ? join_strings(layers->arguments, ", ") : "0");

	select = new_layer(layers, true);
	select_pass_all(select, layers->below, "s");
	layers->positions[layers->current] = list_length(select->columns);
	select_add_spare(select, field->name, value);
	layers->below = select;
}

/* What a field must wait for. */
typedef struct Prerequisites
{
	List *siblings; /* their indexes */
	bool is_recurrence;
	bool multiplies_rows;
} Prerequisites;

static Prerequisites
find_prerequisites(const Layers *layers, int index)
{
	FormulaUses uses = {0};
	Prerequisites prerequisites = {0};
	ListCell *cell;

	formula_collect_uses(field_at(layers, index)->formula, &uses);
	prerequisites.multiplies_rows = uses.multiplies_rows;
	foreach (cell, uses.fields)
	{
		int sibling = sibling_behind(layers, index, lfirst(cell));

		if (sibling == index)
			prerequisites.is_recurrence |= layers->compute->is_relative &&
										   find_string(uses.previous_fields, lfirst(cell)) >= 0;
		else if (sibling >= 0)
			prerequisites.siblings = lappend_int(prerequisites.siblings, sibling);
	}
	return prerequisites;
}

static bool
is_ready(const Layers *layers, const Prerequisites *prerequisites)
{
	ListCell *cell;

	foreach (cell, prerequisites->siblings)
		if (layers->positions[lfirst_int(cell)] < 0)
			return false;
	return true;
}

static void
add_layer(Layers *layers, List *indexes)
{
	Select *select = new_layer(layers, layers->compute->is_relative);
	ListCell *cell;

	select_pass_all(select, layers->below, "s");
	foreach (cell, indexes)
	{
		layers->current = lfirst_int(cell);
		select_add_spare(select, field_at(layers, layers->current)->name,
						 translate_field(layers, &layers->reader.scope));
		layers->positions[layers->current] = list_length(select->columns) - 1;
	}
	layers->below = select;
}

/*
 * A field that multiplies rows gets its own layer, because two such calls in one select list
 * advance together. The layer uses the field, since the rows multiply even if no one reads it.
 */
static void
add_multiplying_layer(Layers *layers)
{
	Select *select;
	ListCell *cell;

	add_layer(layers, list_make1_int(layers->current));
	select = layers->below;
	select->uses = lappend(select->uses, llast(select->columns));
	foreach (cell, select->columns)
		((Column *) lfirst(cell))->value.is_unique = false;
}

/* A sort may reorder rows that tie. Every layer must agree on them, so they stay as they came. */
static void
number_rows(Layers *layers)
{
	Select *select = new_layer(layers, false);

	select_pass_all(select, layers->below, "s");
	layers->arrival = select_add_spare(select, "row", sql_row_number());
	layers->below = select;
}

/* Leaves the top layer with only the step's fields, under their own names. */
static void
name_fields(Layers *layers)
{
	Select *top = layers->below;
	List *columns = top->columns;
	ListCell *cell;

	top->columns = list_truncate(
		list_copy(columns), layers->compute->drops_input ? 0 : list_length(layers->input->columns));
	foreach (cell, layers->compute->fields)
	{
		const char *name = ((ComputedField *) lfirst(cell))->name;
		Column *column = list_nth(columns, layers->positions[foreach_current_index(cell)]);
		SqlValue value = column->origin ? sql_of_column(column->origin, "s") : column->value;
		Column *named = select_put(top, name, value);

		named->value.is_hidden = ((ComputedField *) lfirst(cell))->is_hidden;

		if (list_member_ptr(top->uses, column))
			top->uses = lappend(top->uses, named);
	}
}

Select *
bind_compute(Binding *binding, Select *input)
{
	const ComputeStep *compute = &binding->step->compute;
	int count = list_length(compute->fields);
	Layers layers = {.compute = compute, .input = input, .below = input};
	Prerequisites *prerequisites = palloc(count * sizeof(Prerequisites));
	int done = 0;

	if (count > MAX_NODE_FIELDS)
		refuse_too_many_fields(binding->step);
	field_reader_init(&layers.reader, binding, input, "s");
	layers.reader.scope.field = resolve_field;
	layers.reader.scope.window = compute->is_relative ? over_window : NULL;
	layers.positions = palloc(count * sizeof(int));
	for (int i = 0; i < count; i++)
	{
		layers.positions[i] = -1;
		prerequisites[i] = find_prerequisites(&layers, i);
	}
	if (compute->is_relative)
		number_rows(&layers);

	do
	{
		List *ready = NIL;
		int alone = -1;
		int waiting = -1;

		for (int i = 0; i < count; i++)
		{
			if (layers.positions[i] >= 0)
				continue;
			if (!is_ready(&layers, &prerequisites[i]))
				waiting = waiting < 0 ? i : waiting;
			else if (prerequisites[i].is_recurrence || prerequisites[i].multiplies_rows)
				alone = i;
			else
				ready = lappend_int(ready, i);
		}

		if (ready != NIL || count == 0)
			add_layer(&layers, ready);
		else if (alone >= 0)
		{
			layers.current = alone;
			if (prerequisites[alone].is_recurrence)
				add_recurrence(&layers);
			else
				add_multiplying_layer(&layers);
		}
		else
			ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
					errmsg("%s depends on fields that read each other",
						   step_place(binding->step, field_at(&layers, waiting)->name)),
					errhint("Write it as one field that reads only its own previous value."));
		done += Max(list_length(ready), 1);
	} while (done < count);

	name_fields(&layers);
	return layers.below;
}
