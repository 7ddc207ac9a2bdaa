/* Builds a graph for a reader, then links its steps, checks them and puts them in order. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/hsearch.h"

#include "definition/graph.h"
#include "pg/compat.h"
#include "pg/strings.h"

#define UNVISITED (-1)
#define ON_PATH (-2)

typedef struct NamedStep
{
	const char *name;
	Step *step;
} NamedStep;

static uint32
hash_name(const void *key, Size size)
{
	const char *name = *(const char *const *) key;

	return hash_bytes((const unsigned char *) name, strlen(name));
}

static int
compare_names(const void *a, const void *b, Size size)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

Graph *
graph_create(void)
{
	Graph *graph = palloc0(sizeof(Graph));
	HASHCTL options = {.keysize = sizeof(char *),
					   .entrysize = sizeof(NamedStep),
					   .hash = hash_name,
					   .match = compare_names,
					   .hcxt = CurrentMemoryContext};

	graph->steps_by_name = hash_create("hierroll steps", 64, &options,
									   HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
	return graph;
}

Step *
graph_add_step(Graph *graph, const char *name, const char *action)
{
	Step *step = palloc0(sizeof(Step));
	bool found;
	NamedStep *entry = hash_search(graph->steps_by_name, &name, HASH_ENTER, &found);

	if (name[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("a node of kind \"%s\" has no name", action), errhint("Name it."));
	if (found)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("two nodes are named \"%s\"", name), errhint("Rename one of them."));
	if (list_length(graph->steps) >= MAX_GRAPH_NODES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("document has more than %d nodes", MAX_GRAPH_NODES),
				errhint("Split it into several definitions."));
	entry->step = step;
	step->name = name;
	step->action = action;
	step->position = list_length(graph->steps);
	step->number = UNVISITED;
	graph->steps = lappend(graph->steps, step);
	return step;
}

Variable *
graph_add_variable(Graph *graph, const char *name)
{
	Variable *variable = palloc0(sizeof(Variable));

	variable->name = name;
	if (graph_find_variable(graph, variable->name) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("two variables are named \"%s\"", variable->name),
				errhint("Rename one of them."));
	if (list_length(graph->variables) >= MAX_GRAPH_VARIABLES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("document has more than %d variables", MAX_GRAPH_VARIABLES),
				errhint("Split it into several definitions."));
	graph->variables = lappend(graph->variables, variable);
	return variable;
}

SourceField *
make_source_field(const char *name, const char *alias)
{
	SourceField *field = palloc(sizeof(SourceField));

	*field = (SourceField){.name = name, .alias = alias};
	return field;
}

ComputedField *
make_computed_field(const char *name, Formula *formula)
{
	ComputedField *field = palloc(sizeof(ComputedField));

	*field = (ComputedField){.name = name, .formula = formula};
	return field;
}

SortKey *
make_sort_key(const char *field, bool descending)
{
	SortKey *key = palloc(sizeof(SortKey));

	*key = (SortKey){.field = field, .descending = descending};
	return key;
}

JoinField *
make_join_field(bool from_right, const char *name, const char *alias)
{
	JoinField *field = palloc(sizeof(JoinField));

	*field = (JoinField){.from_right = from_right, .name = name, .alias = alias};
	return field;
}

const char *
dataset_security(const char *predicate, const char *shared_as)
{
	if (shared_as == NULL)
		return predicate;
	return psprintf("%s%ssharing inherited from %s", predicate ? predicate : "",
					predicate ? "; " : "", shared_as);
}

ComputedField *
step_find_computed(const Step *step, const char *name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	if (step->kind != STEP_COMPUTE)
		return NULL;
	foreach (cell, step->compute.fields)
		if (strcmp(((ComputedField *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

bool
schema_keeps(const Schema *schema, const char *name)
{
	return (find_string(schema->slice.fields, name) >= 0) == schema->slice.keeps;
}

const FieldChange *
schema_find_change(const Schema *schema, const char *name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, schema->changes)
		if (strcmp(((FieldChange *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

void
refuse_too_many_fields(const Step *step)
{
	ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg("node \"%s\" has more than %d fields", step->name, MAX_NODE_FIELDS),
			errhint("Drop the fields that are not needed with a slice."));
}

void
step_set_unsupported(Step *step, const char *reason)
{
	if (step->unsupported == NULL)
		step->unsupported = reason;
}

int
step_choice(Step *step, const Doc *object, const char *key, const char *const *choices)
{
	int choice = doc_choice(object, key, choices);

	if (choice < 0)
		step_set_unsupported(step,
							 psprintf("%s \"%s\" is not supported", key, doc_text(object, key)));
	return Max(choice, 0);
}

List *
step_required_list(const Step *step, const Doc *node, const char *key)
{
	List *items = doc_list(node, key);

	if (items == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("node \"%s\" has no \"%s\"", step->name, key),
				errhint("Give it at least one."));
	return items;
}

List *
step_updated_fields(const Step *step, const Doc *node, const char *key)
{
	const Doc *columns = linitial(step_required_list(step, node, key));
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, columns->members)
	{
		const Doc *column = lfirst(cell);

		if (column->key != NULL && column->kind == DOC_STRING)
			fields = lappend(fields, make_join_field(true, column->text, column->key));
	}
	if (columns->kind != DOC_OBJECT || list_length(fields) != list_length(columns->members))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("the columns to update in node \"%s\" are malformed", step->name),
				errhint("Write an object such as {\"left field\": \"right field\"}."));
	return fields;
}

Step *
graph_find_step(const Graph *graph, const char *name)
{
	const NamedStep *entry = hash_search(graph->steps_by_name, &name, HASH_FIND, NULL);

	return entry ? entry->step : NULL;
}

Variable *
graph_find_variable(const Graph *graph, const char *name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, graph->variables)
		if (strcmp(((Variable *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

Step *
graph_find_dataset(const Graph *graph, const char *name)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, graph->writes)
	{
		Step *step = lfirst(cell);

		if (step->kind == STEP_DATASET && step->dataset.name != NULL &&
			pg_strcasecmp(step->dataset.name, name) == 0)
			return step;
	}
	return NULL;
}

bool
write_field_is_key(const WriteStep *write, const WriteField *field)
{
	ListCell *cell;

	if (field->relationship != NULL)
		return false;
	foreach (cell, write->key)
		if (pg_strcasecmp(lfirst(cell), field->target) == 0)
			return true;
	return false;
}

void
step_collect_uses(const Step *step, FormulaUses *uses)
{
	ListCell *cell;

	if (step->kind == STEP_SOURCE && step->source.filter != NULL)
		formula_collect_uses(step->source.filter, uses);
	else if (step->kind == STEP_FILTER && step->filter.condition != NULL)
		formula_collect_uses(step->filter.condition, uses);
	else if (step->kind == STEP_COMPUTE)
		foreach (cell, step->compute.fields)
			formula_collect_uses(((ComputedField *) lfirst(cell))->formula, uses);
	else if (step->kind == STEP_AGGREGATE)
		foreach (cell, step->aggregate.fields)
			if (((AggregateField *) lfirst(cell))->condition != NULL)
				formula_collect_uses(((AggregateField *) lfirst(cell))->condition, uses);
}

char *
step_place(const Step *step, const char *field)
{
	if (field == NULL)
		return psprintf("node \"%s\"", step->name);
	return psprintf("field \"%s\" of node \"%s\"", field, step->name);
}

void
step_error_context(void *argument)
{
	const Step *step = *(Step **) argument;

	if (step != NULL)
		errcontext("node \"%s\"", step->name);
}

static void
link_inputs(const Graph *graph, Step *step)
{
	ListCell *cell;

	foreach (cell, step->input_names)
	{
		Step *input = graph_find_step(graph, lfirst(cell));

		if (input == NULL)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("input \"%s\" of node \"%s\" does not exist", (char *) lfirst(cell),
						   step->name),
					errhint("Name one of the document's nodes, in the same case."));
		step->inputs = lappend(step->inputs, input);
	}
}

static void
check_variable(const Graph *graph, Step *step, const char *name, bool as_filter)
{
	const Variable *variable = graph_find_variable(graph, name);

	if (variable == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_PARAMETER),
				errmsg("variable \"%s\" of node \"%s\" does not exist", name, step->name),
				errhint("Declare it among the document's parameters."));
	if (variable->is_filter != as_filter)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("variable \"%s\" of node \"%s\" is %s", name, step->name,
					   as_filter ? "not a filter" : "a filter, not a value"),
				errhint("Change the variable's type, or use another."));
	if (!as_filter && variable->type == VALUE_UNKNOWN)
		step_set_unsupported(step, psprintf("the type of variable \"%s\" is not supported", name));
}

static void
check_formulas(const Graph *graph, Step *step)
{
	FormulaUses uses = {0};
	ListCell *cell;

	step_collect_uses(step, &uses);
	if (uses.unsupported != NIL)
		step_set_unsupported(step,
							 psprintf("%s %s not supported", join_strings(uses.unsupported, ", "),
									  list_length(uses.unsupported) > 1 ? "are" : "is"));
	foreach (cell, uses.variables)
		check_variable(graph, step, lfirst(cell), false);
	if (step->kind == STEP_FILTER && step->filter.variable != NULL)
		check_variable(graph, step, step->filter.variable, true);
}

static NORETURN void
refuse_cycle(const List *path, const Step *repeated)
{
	List *names = list_make1(psprintf("\"%s\"", repeated->name));

	for (int i = list_length(path) - 1; list_nth(path, i) != repeated; i--)
		names = lappend(names, psprintf("\"%s\"", ((Step *) list_nth(path, i))->name));
	ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
			errmsg("node \"%s\" is in a cycle", repeated->name),
			errdetail("Rows would flow from %s to \"%s\".", join_strings(names, " to "),
					  repeated->name),
			errhint("Change the source of one of these nodes."));
}

/* The walk is depth first, so that a step's rows are used soon after they are made, and freed. */
static List *
add_after_inputs(List *ordered, Step *last)
{
	List *path = list_make1(last);
	List *next_input = list_make1_int(0);

	last->number = ON_PATH;
	while (path != NIL)
	{
		Step *step = llast(path);
		Step *input;

		if (llast_int(next_input) == list_length(step->inputs))
		{
			step->number = list_length(ordered);
			ordered = lappend(ordered, step);
			path = list_delete_last(path);
			next_input = list_delete_last(next_input);
			continue;
		}
		input = list_nth(step->inputs, llast_int(next_input)++);
		if (input->number == ON_PATH)
			refuse_cycle(path, input);
		if (input->number == UNVISITED)
		{
			input->number = ON_PATH;
			path = lappend(path, input);
			next_input = lappend_int(next_input, 0);
		}
	}
	return ordered;
}

static int
compare_write_order(const ListCell *left, const ListCell *right)
{
	const Step *a = lfirst(left);
	const Step *b = lfirst(right);

	if (a->sequence != b->sequence)
		return a->sequence < b->sequence ? -1 : 1;
	return a->position - b->position;
}

void
graph_finish(Graph *graph)
{
	List *starts;
	List *ordered = NIL;
	ListCell *cell;

	foreach (cell, graph->steps)
	{
		Step *step = lfirst(cell);

		Assert(step->number == UNVISITED);
		link_inputs(graph, step);
		if (step->unsupported == NULL)
			check_formulas(graph, step);
		if (step->kind == STEP_DATASET || step->kind == STEP_WRITE)
			graph->writes = lappend(graph->writes, step);
	}
	list_sort(graph->writes, compare_write_order);

	starts = list_concat_copy(graph->writes, graph->steps);
	foreach (cell, starts)
		if (((Step *) lfirst(cell))->number == UNVISITED)
			ordered = add_after_inputs(ordered, lfirst(cell));
	Assert(list_length(ordered) == list_length(graph->steps));
	graph->steps = ordered;
}
