/* A dataflow's nodes as steps of a graph. fields.c has the actions that read or compute fields. */
#include "postgres.h"

#include "miscadmin.h"

#include "definition/read/dataflow/action.h"
#include "definition/read/dataflow/dataflow.h"
#include "definition/read/template.h"
#include "pg/strings.h"

#define ANY_INPUTS (-1)

typedef struct Action
{
	const char *name;
	int inputs;
	void (*read)(Step *step, const Doc *parameters);
} Action;

static void
read_edgemart(Step *step, const Doc *parameters)
{
	step->kind = STEP_SOURCE;
	step->source.is_dataset = true;
	step->source.object =
		doc_required_text(parameters, doc_either_key(parameters, "alias", "name"));
}

static void
read_filter(Step *step, const Doc *parameters)
{
	const char *place = psprintf("the filter of %s", step_place(step, NULL));
	const char *saql = doc_text_or(parameters, "saqlFilter", NULL);
	List *tests = NIL;

	if (saql != NULL)
		tests = list_make1(formula_parse(DIALECT_SAQL, saql, place));
	if (saql == NULL || doc_text_or(parameters, "filter", NULL) != NULL)
		tests = lappend(
			tests, formula_parse(DIALECT_COMPACT, doc_required_text(parameters, "filter"), place));
	step->kind = STEP_FILTER;
	step->filter.condition = formula_call(DIALECT_SAQL, "and", tests, place);
}

static void
read_keys(Step *step, const Doc *parameters, JoinKind kind)
{
	JoinStep *join = &step->join;

	step->kind = STEP_JOIN;
	join->kind = kind;
	join->keeps_left = true;
	join->left_keys = doc_texts(parameters, doc_either_key(parameters, "left_key", "leftKey"));
	join->right_keys = doc_texts(parameters, doc_either_key(parameters, "right_key", "rightKey"));
	if (join->left_keys == NIL || list_length(join->left_keys) != list_length(join->right_keys))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("node \"%s\" has %d left and %d right keys", step->name,
					   list_length(join->left_keys), list_length(join->right_keys)),
				errhint("Give as many on each side, and at least one."));
}

static void
read_augment(Step *step, const Doc *parameters)
{
	const char *relationship = doc_required_text(parameters, "relationship");
	List *names = doc_texts(parameters, doc_either_key(parameters, "right_select", "rightSelect"));
	bool takes_all = doc_text_or(parameters, "operation", NULL) != NULL &&
					 step_choice(step, parameters, "operation",
								 CHOICES("LookupSingleValue", "LookupMultiValue"));
	ListCell *cell;

	read_keys(step, parameters, takes_all ? JOIN_KIND_LOOKUP_ALL : JOIN_KIND_LOOKUP);
	foreach (cell, names)
	{
		const char *name = lfirst(cell);

		if (foreach_current_index(cell) == MAX_NODE_FIELDS)
			refuse_too_many_fields(step);
		if (find_string(names, name) == foreach_current_index(cell))
			step->join.fields =
				lappend(step->join.fields,
						make_join_field(true, name, psprintf("%s.%s", relationship, name)));
	}
}

static void
read_update(Step *step, const Doc *parameters)
{
	read_keys(step, parameters, JOIN_KIND_UPDATE);
	step->join.fields = step_updated_fields(
		step, parameters, doc_either_key(parameters, "update_columns", "updateColumns"));
}

static void
read_append(Step *step, const Doc *parameters)
{
	step->kind = STEP_APPEND;
	step->append.allows_disjoint = doc_bool(parameters, "enableDisjointedSchemaMerge", false);
}

/* An output is given as a name, or as an object that has one. */
static const char *
read_flatten_output(const Doc *output, bool *is_system)
{
	*is_system = true;
	if (output == NULL)
		return NULL;
	if (output->text != NULL)
		return output->text[0] != '\0' ? output->text : NULL;
	*is_system = doc_bool(output, "isSystemField", true);
	return doc_required_text(output, "name");
}

static void
read_flatten(Step *step, const Doc *parameters)
{
	HierarchyStep *hierarchy = &step->hierarchy;

	step->kind = STEP_HIERARCHY;
	hierarchy->separator = "\\";
	hierarchy->self_field =
		doc_required_text(parameters, doc_either_key(parameters, "self_field", "selfField"));
	hierarchy->parent_field =
		doc_required_text(parameters, doc_either_key(parameters, "parent_field", "parentField"));
	hierarchy->includes_self =
		doc_bool(parameters, doc_either_key(parameters, "include_self_id", "includeSelfId"), false);
	hierarchy->ancestors_field = read_flatten_output(
		doc_get(parameters, doc_either_key(parameters, "multi_field", "multiField")),
		&hierarchy->ancestors_are_system);
	hierarchy->path_field = read_flatten_output(
		doc_get(parameters, doc_either_key(parameters, "path_field", "pathField")),
		&hierarchy->path_is_system);
}

static void
read_slice(Step *step, const Doc *parameters)
{
	List *fields = doc_list(parameters, "fields");
	ListCell *cell;

	step->kind = STEP_SLICE;
	step->slice.keeps = step_choice(step, parameters, "mode", CHOICES("drop", "select"));
	if (step->slice.keeps)
		fields = step_required_list(step, parameters, "fields");
	foreach (cell, fields)
		step->slice.fields = lappend(step->slice.fields,
									 unconstify(char *, doc_required_text(lfirst(cell), "name")));
}

static void
read_register(Step *step, const Doc *parameters)
{
	step->kind = STEP_DATASET;
	step->dataset.name = doc_required_text(parameters, doc_either_key(parameters, "alias", "name"));
	step->dataset.security =
		dataset_security(doc_text_or(parameters, "rowLevelSecurityFilter", NULL),
						 doc_text_or(parameters, "rowLevelSharingSource", NULL));
}

static const Action actions[] = {
	{"sfdcDigest", 0, dataflow_read_digest},
	{"sobjectDigest", 0, dataflow_read_digest},
	{"digest", 0, dataflow_read_digest},
	{"edgemart", 0, read_edgemart},
	{"dataset", 0, read_edgemart},
	{"filter", 1, read_filter},
	{"computeExpression", 1, dataflow_read_compute_expression},
	{"computeRelative", 1, dataflow_read_compute_relative},
	{"dim2mea", 1, dataflow_read_dim2mea},
	{"delta", 1, dataflow_read_delta},
	{"augment", 2, read_augment},
	{"update", 2, read_update},
	{"append", ANY_INPUTS, read_append},
	{"flatten", 1, read_flatten},
	{"sliceDataset", 1, read_slice},
	{"sfdcRegister", 1, read_register},
	{"register", 1, read_register},
};

static const Action *
find_action(const char *name)
{
	for (int i = 0; i < lengthof(actions); i++)
		if (pg_strcasecmp(actions[i].name, name) == 0)
			return &actions[i];
	return NULL;
}

static List *
read_inputs(const Doc *node, const Doc *parameters)
{
	static const char *const keys[] = {"source", "sources", "left", "right"};
	List *names = doc_texts(node, "sources");

	if (names != NIL)
		return names;
	for (int i = 0; i < lengthof(keys); i++)
		names = list_concat(names, doc_texts(parameters, keys[i]));
	return names;
}

static void
check_inputs(const Step *step, const Action *action)
{
	int count = list_length(step->input_names);

	if (action->inputs == ANY_INPUTS ? count == 0 : count != action->inputs)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg_plural("node \"%s\" has %d input", "node \"%s\" has %d inputs", count,
							  step->name, count),
				action->inputs == ANY_INPUTS
					? errhint("Action %s takes one or more.", action->name)
					: errhint("Action %s takes %d.", action->name, action->inputs));
}

static void
read_field_override(Step *step, const Doc *field)
{
	char *name = unconstify(char *, doc_required_text(field, "name"));

	if (strcmp(doc_text_or(field, "newName", name), name) != 0)
		step_set_unsupported(step, "renaming a field with \"newName\" is not supported");
	if (doc_get(field, "isSystemField") == NULL)
		return;
	if (doc_bool(field, "isSystemField", false))
		step->system_fields = lappend(step->system_fields, name);
	else
		step->visible_fields = lappend(step->visible_fields, name);
}

static void
read_schema(Step *step, const Doc *schema)
{
	List *objects = doc_list(schema, "objects");
	ListCell *object, *field;

	foreach (object, objects)
	{
		List *fields = doc_list(lfirst(object), "fields");

		foreach (field, fields)
			read_field_override(step, lfirst(field));
	}
}

static void
read_node(Graph *graph, const Doc *node)
{
	Step *step = graph_add_step(graph, node->key, doc_required_text(node, "action"));
	const Action *action = find_action(step->action);
	const Doc *parameters = doc_get(node, "parameters");

	step->input_names = read_inputs(node, parameters);
	if (action == NULL)
		step_set_unsupported(step, psprintf("action \"%s\" is not supported", step->action));
	else if (template_is_filled(step, parameters))
	{
		check_inputs(step, action);

		/* A .wdf file leaves out parameters that would be empty. */
		action->read(step, parameters != NULL ? parameters : node);
		read_schema(step, doc_get(node, "schema"));
	}
}

bool
dataflow_detect(Content content)
{
	return doc_has_node(content.value, NULL);
}

Graph *
dataflow_read(const Doc *nodes)
{
	Graph *graph = graph_create();
	ListCell *cell;

	graph->has_implied_fields = true;
	foreach (cell, nodes->members)
		if (((Doc *) lfirst(cell))->kind == DOC_OBJECT) /* or it is a comment */
			read_node(graph, lfirst(cell));
	template_drop_unfilled_inputs(graph);
	return graph;
}
