/* A recipe's nodes as steps of a graph: their actions, schemas and labels. */
#include "postgres.h"

#include "definition/read/recipe/recipe.h"
#include "definition/read/recipe/recipe_action.h"
#include "definition/read/template.h"

typedef struct RecipeAction
{
	const char *name;
	int inputs;
	void (*read)(Step *step, const Doc *parameters);
} RecipeAction;

static Schema *
read_schema(Step *step, const Doc *block)
{
	const Doc *slice = doc_get(block, "slice");
	List *fields = doc_list(block, "fields");
	Schema *schema = palloc0(sizeof(Schema));
	ListCell *cell;

	schema->slice.fields = recipe_names(step, slice, "fields");
	schema->slice.keeps = recipe_choice(step, slice, "mode", CHOICES("DROP", "SELECT"));
	schema->ignores_missing = doc_bool(slice, "ignoreMissingFields", true);
	if (list_length(fields) > MAX_NODE_FIELDS)
		refuse_too_many_fields(step);
	foreach (cell, fields)
	{
		const Doc *properties = doc_get(lfirst(cell), "newProperties");
		FieldChange *change = palloc(sizeof(FieldChange));

		change->name = doc_required_text(lfirst(cell), "name");
		change->new_name = doc_text_or(properties, "name", change->name);
		change->declared = recipe_declaration(step, doc_get(properties, "typeProperties"));
		schema->changes = lappend(schema->changes, change);
	}
	return schema->slice.fields != NIL || schema->slice.keeps || schema->changes != NIL ? schema
																						: NULL;
}

/* The step itself drops nothing, and its schema does the work. */
static void
read_schema_action(Step *step, const Doc *parameters)
{
	Schema *schema = read_schema(step, parameters);

	step->kind = STEP_SLICE;
	if (schema != NULL)
		step->schemas = lcons(schema, step->schemas);
}

static const RecipeAction actions[] = {
	{"load", 0, recipe_read_load},
	{"save", 1, recipe_read_save},
	{"outputExternal", 1, recipe_read_output},
	{"join", 2, recipe_read_join},
	{"update", 2, recipe_read_update},
	{"appendV2", 2, recipe_read_append},
	{"append", 2, recipe_read_append},
	{"aggregate", 1, recipe_read_aggregate},
	{"flatten", 1, recipe_read_flatten},
	{"formula", 1, recipe_read_formula},
	{"computeRelative", 1, recipe_read_compute_relative},
	{"typeCast", 1, recipe_read_type_cast},
	{"extractGrains", 1, recipe_read_grains},
	{"split", 1, recipe_read_split},
	{"formatDate", 1, recipe_read_format_date},
	{"filter", 1, recipe_read_filter},
	{"sqlFilter", 1, recipe_read_sql_filter},
	{"bucket", 1, recipe_read_bucket},
	{"bucketV2", 1, recipe_read_bucket_v2},
	{"schema", 1, read_schema_action},
};

static const RecipeAction *
find_action(const char *name)
{
	for (int i = 0; i < lengthof(actions); i++)
		if (recipe_same_word(actions[i].name, name))
			return &actions[i];
	return NULL;
}

static const char *
why_unsupported(const char *action)
{
	static const char *const models[] = {
		"smartDataDiscoveryPredict", "discoveryPredict", "detectSentiment", "clustering",
		"predictMissingValues",		 "timeSeries",		 "timeSeriesV2",	"recommendation"};

	for (int i = 0; i < lengthof(models); i++)
		if (recipe_same_word(models[i], action))
			return psprintf("action \"%s\" needs Salesforce's machine learning", action);
	if (recipe_same_word(action, "export"))
		return psprintf("action \"%s\" makes files for a Salesforce user", action);
	return psprintf("action \"%s\" is not supported", action);
}

static void
read_node(Graph *graph, const Doc *node)
{
	Step *step = graph_add_step(graph, node->key, doc_required_text(node, "action"));
	const RecipeAction *action = find_action(step->action);
	const Doc *parameters = doc_get(node, "parameters");
	int inputs;
	Schema *schema;

	step->input_names = doc_texts(node, "sources");
	inputs = list_length(step->input_names);

	/* The editor saves drafts, whose finished nodes can still be previewed. */
	if (action == NULL)
		step_set_unsupported(step, why_unsupported(step->action));
	else if (inputs != action->inputs)
		step_set_unsupported(step, psprintf("action \"%s\" takes %d %s, not %d", step->action,
											action->inputs,
											action->inputs == 1 ? "input" : "inputs", inputs));
	else if (template_is_filled(step, parameters) &&
			 template_is_filled(step, doc_get(node, "schema")))
	{
		if ((schema = read_schema(step, doc_get(node, "schema"))) != NULL)
			step->schemas = list_make1(schema);
		action->read(step, parameters != NULL ? parameters : node);
	}
}

static void
set_label(const Graph *graph, const char *node, const char *label)
{
	Step *step = node != NULL ? graph_find_step(graph, node) : NULL;

	if (step != NULL && label != NULL)
		step->label = label;
}

/* The layout does not change the rows, so a label of the wrong shape is just left out. */
static const char *
label_of(const Doc *box)
{
	const Doc *label = doc_get(box, "label");

	return label != NULL && label->text != NULL && label->text[0] != '\0' ? label->text : NULL;
}

/* A box in the editor is one node, or holds several. */
static void
read_box(const Graph *graph, const Doc *box)
{
	const char *outer = label_of(box);
	const Doc *held = doc_get(box, "graph");
	ListCell *cell;

	set_label(graph, box->key, outer);
	if (held == NULL)
		return;
	foreach (cell, held->members)
	{
		const char *inner = label_of(lfirst(cell));

		set_label(graph, ((Doc *) lfirst(cell))->key,
				  outer != NULL && inner != NULL && strcmp(outer, inner) != 0
					  ? psprintf("%s / %s", outer, inner)
				  : outer != NULL ? outer
								  : inner);
	}
}

static bool
is_older_format(const Doc *value)
{
	return doc_get(value, "tableModelInfo") != NULL && !doc_has_node(value, NULL);
}

/* A recipe's nodes look like a dataflow's, but only a recipe has the action "load". */
bool
recipe_detect(Content content)
{
	return content.is_recipe || is_older_format(content.value) ||
		   doc_has_node(content.value, "load");
}

Graph *
recipe_read(const Doc *recipe)
{
	const Doc *nodes = doc_has_node(recipe, NULL) ? recipe : doc_get(recipe, "nodes");
	const Doc *boxes;
	Graph *graph = graph_create();
	ListCell *cell;

	if (is_older_format(recipe) || (nodes == NULL && doc_get(recipe, "steps") != NULL))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("document is a recipe in the older format R2"),
			errhint("Open it in Data Prep, which converts it, save it, and download it again."));
	if (nodes == NULL || !doc_has_node(nodes, NULL))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("document is a recipe without nodes"),
				errhint("Download the recipe again from the Data Prep editor."));

	foreach (cell, nodes->members)
		if (((Doc *) lfirst(cell))->kind == DOC_OBJECT)
			read_node(graph, lfirst(cell));
	template_drop_unfilled_inputs(graph);

	boxes = doc_get(doc_get(nodes->parent, "ui"), "nodes");
	if (boxes != NULL)
		foreach (cell, boxes->members)
			read_box(graph, lfirst(cell));
	return graph;
}
