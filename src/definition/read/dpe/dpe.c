/* Reads a Data Processing Engine definition's nodes as steps. write_nodes.c has the writebacks. */
#include "postgres.h"

#include "definition/read/dpe/dpe.h"

typedef struct NodeList
{
	const char *key;
	const char *action;
	void (*read)(Step *step, const Doc *node); /* NULL for nodes that cannot run */
	bool has_one_input; /* which "sourceName" names; otherwise `read` finds the inputs */
} NodeList;

static List *
add_text(List *texts, const Doc *object, const char *key)
{
	return lappend(texts, unconstify(char *, doc_required_text(object, key)));
}

static const char *const type_names[] = {"Text",	"Numeric",	  "Date", "DateTime",
										 "Boolean", "MultiValue", NULL};
static const ValueType types[] = {VALUE_TEXT,	  VALUE_NUMBER,	 VALUE_DATE,
								  VALUE_DATETIME, VALUE_BOOLEAN, VALUE_MULTI};

static ValueType
read_type(Step *step, const Doc *field)
{
	if (doc_text_or(field, "dataType", NULL) == NULL)
		return VALUE_UNKNOWN;
	return types[step_choice(step, field, "dataType", type_names)];
}

static void
read_source(Step *step, const Doc *node)
{
	const char *type = doc_text_or(node, "type", "");
	List *fields = step_required_list(step, node, "fields");
	ListCell *cell;

	step->kind = STEP_SOURCE;
	step->source.object = doc_required_text(node, "sourceName");
	step->source.is_dataset = pg_strcasecmp(type, "Analytics") == 0;
	step->source.is_file = pg_strcasecmp(type, "CSV") == 0;
	foreach (cell, fields)
	{
		const char *name = doc_required_text(lfirst(cell), "name");
		SourceField *field = make_source_field(name, doc_text_or(lfirst(cell), "alias", name));

		field->declared.type = read_type(step, lfirst(cell));
		step->source.fields = lappend(step->source.fields, field);
	}
}

static Formula *
read_criterion_value(Graph *graph, const Doc *criterion, const char *place, int position)
{
	const char *name = doc_text_or(criterion, "inputVariable", NULL);
	const char *value = doc_text_or(criterion, "value", "");
	Variable *variable;

	place = psprintf("criterion %d, on field \"%s\", of %s", position,
					 doc_text(criterion, "sourceFieldName"), place);
	if (name != NULL)
		return formula_variable(name, place);
	if (graph == NULL || value[0] == '\0')
		return formula_text(value, place);
	variable = graph_add_variable(graph, place);
	variable->type = VALUE_TEXT;
	variable->default_text = value;
	return formula_variable(variable->name, place);
}

/* Reads a filter node or, with a graph, the value of a filter variable, which has the same keys. */
static Formula *
read_condition(Graph *graph, const Doc *filter, const char *place)
{
	List *items = doc_list(filter, "criteria");
	List *criteria = NIL;
	List *numbers = NIL;
	ListCell *cell;

	foreach (cell, items)
	{
		const Doc *item = lfirst(cell);
		const char *field = doc_required_text(item, "sourceFieldName");
		Formula *value = read_criterion_value(graph, item, place, list_length(criteria) + 1);

		criteria = lappend(
			criteria, formula_criterion(field, doc_required_text(item, "operator"), value, place));
		numbers = lappend_int(numbers, doc_int(item, "sequence", list_length(criteria)));
	}
	if (criteria == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("%s has no \"criteria\"", place), errhint("Give it at least one."));
	return formula_parse_numbered(doc_text(filter, "filterCondition"), criteria, numbers, place);
}

static void
read_filter(Step *step, const Doc *node)
{
	step->kind = STEP_FILTER;
	if (doc_bool(node, "isDynamicFilter", false))
		step->filter.variable = doc_required_text(node, "filterParameterName");
	if (step->filter.variable == NULL || doc_list(node, "criteria") != NIL)
		step->filter.condition = read_condition(NULL, node, step_place(step, NULL));
}

static void
read_join(Step *step, const Doc *node)
{
	static const JoinKind kinds[] = {JOIN_KIND_INNER, JOIN_KIND_LEFT, JOIN_KIND_RIGHT,
									 JOIN_KIND_FULL, JOIN_KIND_LOOKUP};
	JoinStep *join = &step->join;
	List *keys = doc_list(node, "joinKeys");
	List *fields = step_required_list(step, node, "fields");
	ListCell *cell;

	step->kind = STEP_JOIN;
	step->input_names =
		add_text(add_text(NIL, node, "primarySourceName"), node, "secondarySourceName");
	join->kind = kinds[step_choice(step, node, "type",
								   CHOICES("Inner", "LeftOuter", "RightOuter", "Outer", "Lookup"))];
	if (join->kind == JOIN_KIND_LOOKUP && doc_bool(node, "hasLookUpMultipleValues", false))
		join->kind = JOIN_KIND_LOOKUP_ALL;

	foreach (cell, keys)
	{
		join->left_keys = add_text(join->left_keys, lfirst(cell), "primarySourceFieldName");
		join->right_keys = add_text(join->right_keys, lfirst(cell), "secondarySourceFieldName");
	}
	foreach (cell, fields)
	{
		const char *source = doc_required_text(lfirst(cell), "sourceName");
		const char *name = doc_required_text(lfirst(cell), "sourceFieldName");
		JoinField *field = make_join_field(strcmp(source, linitial(step->input_names)) != 0, name,
										   doc_text_or(lfirst(cell), "alias", name));

		if (field->from_right && strcmp(source, lsecond(step->input_names)) != 0)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("%s comes from \"%s\", which is not an input of the join",
						   step_place(step, field->alias), source),
					errhint("Take it from \"%s\" or \"%s\".", (char *) linitial(step->input_names),
							(char *) lsecond(step->input_names)));
		join->fields = lappend(join->fields, field);
	}
}

static void
read_append(Step *step, const Doc *node)
{
	step_required_list(step, node, "sources");
	step->kind = STEP_APPEND;
	step->input_names = doc_texts(node, "sources");
	step->append.allows_disjoint = doc_bool(node, "isDisjointedSchema", false);
}

static List *
read_aggregate_fields(Step *step, List *items)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, items)
	{
		const Doc *item = lfirst(cell);
		AggregateField *field = palloc0(sizeof(AggregateField));

		/* The choices are in the order of Statistic. */
		field->statistic = step_choice(
			step, item, "aggregateFunction",
			CHOICES("Sum", "Count", "Unique", "Min", "Max", "Avg", "Std", "StdP", "Var", "VarP"));
		field->field = doc_required_text(
			item, doc_either_key(item, "sourceFieldName", "aggregationFieldName"));
		field->alias =
			doc_required_text(item, doc_either_key(item, "alias", "aggregateFieldAliasName"));
		if (field->statistic == STATISTIC_COUNT && strcmp(field->field, "*") == 0)
			field->field = NULL;
		fields = lappend(fields, field);
	}
	return fields;
}

static void
read_aggregate(Step *step, const Doc *node)
{
	step->kind = STEP_AGGREGATE;
	step->aggregate.group_by = doc_texts(node, "groupBy");
	step->aggregate.fields = read_aggregate_fields(
		step, step->aggregate.group_by ? doc_list(node, "fields")
									   : step_required_list(step, node, "fields"));
}

static ComputedField *
read_computed_field(Step *step, const Doc *item)
{
	const char *name = doc_required_text(item, "alias");
	ComputedField *field =
		make_computed_field(name, formula_parse(DIALECT_DPE, doc_required_text(item, "expression"),
												step_place(step, name)));

	field->declared.type = read_type(step, item);
	field->declared.length = doc_int(item, "length", 0);
	field->declared.has_scale = doc_text_or(item, "decimalPlaces", NULL) != NULL;
	field->declared.scale = doc_int(item, "decimalPlaces", 0);
	return field;
}

static void
read_slice(Step *step, const Doc *node)
{
	List *dropped = doc_list(node, "droppedFields");
	ListCell *cell;

	step->kind = STEP_SLICE;
	foreach (cell, dropped)
		step->slice.fields = add_text(step->slice.fields, lfirst(cell), "sourceFieldName");
}

static void
read_transform(Step *step, const Doc *node)
{
	enum
	{
		EXPRESSION,
		COMPUTE_RELATIVE,
		SLICE
	} type = step_choice(step, node, doc_either_key(node, "transformationType", "transformType"),
						 CHOICES("Expression", "ComputeRelative", "Slice"));
	ComputeStep *compute = &step->compute;
	List *fields = doc_list(node, "expressionFields");
	List *order = doc_list(node, "orderBy");
	ListCell *cell;

	if (step->unsupported != NULL)
		return;
	if (type == SLICE)
	{
		step->action = "slice";
		read_slice(step, node);
		return;
	}

	step->kind = STEP_COMPUTE;
	step->action = type == EXPRESSION ? "formula" : "computeRelative";
	foreach (cell, fields)
		compute->fields = lappend(compute->fields, read_computed_field(step, lfirst(cell)));
	if (type == EXPRESSION)
		return;

	compute->is_relative = true;
	compute->partition_by = doc_texts(node, "partitionBy");
	foreach (cell, order)
	{
		const char *name = doc_required_text(lfirst(cell), "name");
		bool descending =
			doc_text_or(lfirst(cell), "orderType", NULL) != NULL &&
			step_choice(step, lfirst(cell), "orderType", CHOICES("Ascending", "Descending")) == 1;

		compute->order_by = lappend(compute->order_by, make_sort_key(name, descending));
	}
}

static void
read_hierarchy(Step *step, const Doc *node)
{
	HierarchyStep *hierarchy = &step->hierarchy;
	ListCell *cell;

	step->kind = STEP_HIERARCHY;
	hierarchy->self_field = doc_required_text(node, "selfFieldName");
	hierarchy->parent_field = doc_required_text(node, "parentFieldName");
	hierarchy->includes_self = doc_bool(node, "isSelfFieldValueIncluded", false);
	hierarchy->path_starts_with_separator = true;
	hierarchy->separator = "\\";
	if (doc_bool(node, "isAggregationRequired", true))
	{
		hierarchy->totals = read_aggregate_fields(step, doc_list(node, "aggregateFields"));
		hierarchy->percentage_field = doc_text_or(node, "rollupPercentageFieldName", NULL);
	}
	hierarchy->path_field = hierarchy->totals ? doc_text_or(node, "hierarchyFieldName", NULL)
											  : doc_required_text(node, "hierarchyFieldName");

	foreach (cell, hierarchy->totals)
	{
		const AggregateField *total = lfirst(cell);

		if (total->statistic > STATISTIC_AVG)
			step_set_unsupported(step, "Std, StdP, Var and VarP are not supported in a hierarchy");
		if (total->statistic != STATISTIC_SUM && hierarchy->percentage_field != NULL)
			step_set_unsupported(step, "only Sum is supported with a rollup percentage");
	}
}

static const NodeList node_lists[] = {
	{"datasources", "datasource", read_source},
	{"filters", "filter", read_filter, true},
	{"joins", "join", read_join},
	{"appends", "append", read_append},
	{"aggregates", "aggregate", read_aggregate, true},
	{"transforms", "transform", read_transform, true},
	{"hierarchyPaths", "hierarchyPath", read_hierarchy, true},
	{"writebacks", "writeback", dpe_read_writeback, true},
	{"forecasts", "forecast", NULL},
	{"customNodes", "custom", NULL},
};

static void
read_node(Graph *graph, const NodeList *list, const Doc *node)
{
	Step *step = graph_add_step(graph, doc_required_text(node, "name"), list->action);

	if (list->read == NULL)
	{
		const char *extension = doc_text_or(node, "extensionName", NULL);

		step->input_names = list_concat(doc_texts(node, "sourceName"), doc_texts(node, "sources"));
		step_set_unsupported(step, psprintf("%s nodes are not supported%s", list->action,
											extension ? psprintf(" (%s)", extension) : ""));
		return;
	}
	if (list->has_one_input)
		step->input_names = add_text(NIL, node, "sourceName");
	list->read(step, node);
}

/* A list that we do not know holds nodes if its items have names. */
static void
read_unknown_nodes(Graph *graph, const Doc *member)
{
	NodeList list = {member->key, member->key, NULL};
	List *items =
		member->kind == DOC_ARRAY ? member->members : list_make1(unconstify(Doc *, member));
	ListCell *cell;

	if (pg_strcasecmp(member->key, "parameters") == 0 ||
		pg_strcasecmp(member->key, "atomicWritebacks") == 0)
		return;
	for (int i = 0; i < lengthof(node_lists); i++)
		if (pg_strcasecmp(member->key, node_lists[i].key) == 0)
			return;
	foreach (cell, items)
		if (doc_get(lfirst(cell), "name") != NULL)
			read_node(graph, &list, lfirst(cell));
}

static void
read_variable(Graph *graph, const Doc *item)
{
	Variable *variable = graph_add_variable(graph, doc_required_text(item, "name"));
	int type = doc_choice(item, "dataType", type_names);

	variable->default_text = doc_text_or(item, "defaultValue", NULL);
	variable->is_filter = doc_choice(item, "dataType", CHOICES("Filter")) == 0;
	variable->type = type < 0 ? VALUE_UNKNOWN : types[type];
	if (variable->type == VALUE_TEXT && doc_bool(item, "isMultiValue", false))
		variable->type = VALUE_MULTI;
}

/* A dataflow may have a node called "datasources" or "Metadata", but that has an action. */
static bool
lists_nodes(const Doc *object)
{
	List *nodes = list_concat(doc_list(object, "datasources"), doc_list(object, "writebacks"));

	return (doc_get(object, "processType") != NULL && doc_get(object, "processType")->text) ||
		   (nodes != NIL && doc_get(linitial(nodes), "action") == NULL);
}

bool
dpe_detect(Content content)
{
	const Doc *value = content.value;

	if (doc_is_xml_root(value))
		return strcmp(value->key, "BatchCalcJobDefinition") == 0;

	/* A record of the Tooling API repeats "processType" beside the definition that it holds. */
	return lists_nodes(value) && !lists_nodes(doc_get(value, "Metadata"));
}

Graph *
dpe_read(const Doc *metadata)
{
	Graph *graph = graph_create();
	List *parameters = doc_list(metadata, "parameters");
	const char *currency = doc_text_or(metadata, "targetCurrencyIsoCode", NULL);
	ListCell *cell;

	graph->read_filter = read_condition;
	foreach (cell, parameters)
		read_variable(graph, lfirst(cell));
	for (int i = 0; i < lengthof(node_lists); i++)
	{
		List *nodes = doc_list(metadata, node_lists[i].key);

		foreach (cell, nodes)
			read_node(graph, &node_lists[i], lfirst(cell));
	}
	foreach (cell, metadata->members)
		read_unknown_nodes(graph, lfirst(cell));
	dpe_read_atomic_groups(graph, metadata);

	if (graph->steps == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("definition has no nodes"),
				errhint("A definition needs a data source, and a writeback to run."));
	foreach (cell, graph->steps)
		if (currency != NULL && ((Step *) lfirst(cell))->kind == STEP_SOURCE)
			step_set_unsupported(lfirst(cell),
								 psprintf("conversion to currency %s is not supported", currency));
	return graph;
}
