/* The actions that combine rows: joins, appends, aggregates and hierarchies. */
#include "postgres.h"

#include "definition/read/recipe/recipe_action.h"
#include "pg/strings.h"

static void
read_keys(Step *step, const Doc *parameters)
{
	JoinStep *join = &step->join;

	join->left_keys = doc_texts(parameters, "leftKeys");
	join->right_keys = doc_texts(parameters, "rightKeys");
	if (join->left_keys == NIL || list_length(join->left_keys) != list_length(join->right_keys))
		step_set_unsupported(step,
							 psprintf("it has %d left and %d right keys",
									  list_length(join->left_keys), list_length(join->right_keys)));
}

static const char *
read_prefix(const Doc *parameters, const char *key)
{
	const char *qualifier = doc_text_or(parameters, key, NULL);

	return qualifier != NULL ? psprintf("%s.", qualifier) : "";
}

void
recipe_read_join(Step *step, const Doc *parameters)
{
	static const JoinKind kinds[] = {JOIN_KIND_LOOKUP, JOIN_KIND_LOOKUP_ALL, JOIN_KIND_LEFT,
									 JOIN_KIND_RIGHT,  JOIN_KIND_FULL,		 JOIN_KIND_INNER,
									 JOIN_KIND_INNER};
	const char *type = doc_required_text(parameters, "joinType");

	step->kind = STEP_JOIN;
	step->join.kind = kinds[recipe_choice(step, parameters, "joinType",
										  CHOICES("LOOKUP", "MULTI_VALUE_LOOKUP", "LEFT_OUTER",
												  "RIGHT_OUTER", "OUTER", "INNER", "CROSS"))];
	step->join.left_prefix = read_prefix(parameters, "leftQualifier");
	step->join.right_prefix = read_prefix(parameters, "rightQualifier");
	if (!recipe_same_word(type, "CROSS"))
		read_keys(step, parameters);
}

void
recipe_read_update(Step *step, const Doc *parameters)
{
	step->kind = STEP_JOIN;
	step->join.kind = JOIN_KIND_UPDATE;
	step->join.keeps_left = true;
	step->join.fields = step_updated_fields(step, parameters, "updateColumns");
	read_keys(step, parameters);
}

void
recipe_read_append(Step *step, const Doc *parameters)
{
	List *mappings = doc_list(parameters, "fieldMappings");
	ListCell *cell;

	if (list_length(mappings) > MAX_NODE_FIELDS)
		refuse_too_many_fields(step);
	step->kind = STEP_APPEND;
	step->append.is_mapped = mappings != NIL;
	step->append.allows_disjoint =
		mappings != NIL || doc_bool(parameters, "allowImplicitDisjointSchema", false);
	foreach (cell, mappings)
	{
		const char *bottom = doc_text_or(lfirst(cell), "bottom", NULL);

		if (bottom != NULL)
			step->append.mappings =
				lappend(step->append.mappings,
						make_join_field(true, bottom, doc_text_or(lfirst(cell), "top", bottom)));
	}
}

static AggregateField *
read_aggregation(Step *step, const Doc *aggregation)
{
	static const Statistic statistics[] = {
		STATISTIC_SUM,	  STATISTIC_COUNT,		STATISTIC_UNIQUE,	STATISTIC_MIN,
		STATISTIC_MIN,	  STATISTIC_MAX,		STATISTIC_MAX,		STATISTIC_AVG,
		STATISTIC_STDDEV, STATISTIC_STDDEV_POP, STATISTIC_VARIANCE, STATISTIC_VARIANCE_POP,
		STATISTIC_MEDIAN};
	AggregateField *field = palloc0(sizeof(AggregateField));

	doc_required_text(aggregation, "action");
	field->statistic = statistics[recipe_choice(step, aggregation, "action",
												CHOICES("SUM", "COUNT", "UNIQUE", "MIN", "MINIMUM",
														"MAX", "MAXIMUM", "AVG", "STDDEV",
														"STDDEVP", "VAR", "VARP", "MEDIAN"))];
	field->field = field->statistic == STATISTIC_COUNT ? doc_text_or(aggregation, "source", NULL)
													   : doc_required_text(aggregation, "source");
	field->alias = doc_required_text(aggregation, "name");
	return field;
}

/* A null or empty value stands for the rows that have none. */
static Formula *
pivot_condition(Step *step, List *fields, const Doc *combination)
{
	const char *place = psprintf("the pivot of %s", step_place(step, NULL));
	List *tests = NIL;
	ListCell *name, *cell;

	if (list_length(combination->members) != list_length(fields))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("%s needs one value for each of its fields", place),
				errhint("Correct its \"valueCombinations\"."));
	forboth (name, fields, cell, combination->members)
	{
		Formula *field = recipe_field(lfirst(name), place);
		const char *value = ((Doc *) lfirst(cell))->text;

		tests = lappend(tests, value == NULL || value[0] == '\0'
								   ? recipe_call("is null", place, field)
								   : recipe_call("==", place, field, recipe_text(value, place)));
	}
	return formula_call(DIALECT_RECIPE, "and", tests, place);
}

/* Gives each aggregation once for each combination of values. */
static List *
pivot_fields(Step *step, const Doc *pivot, List *aggregations)
{
	List *sources = doc_texts(pivot, "sourceFields");
	List *conditions = doc_list(pivot, "valueCombinations");
	List *fields = NIL;
	ListCell *cell, *condition, *named;

	foreach (condition, conditions)
		lfirst(condition) = pivot_condition(step, sources, lfirst(condition));
	foreach (cell, aggregations)
	{
		const AggregateField *plain = lfirst(cell);
		List *names = doc_list(doc_get(pivot, "pivotFieldsInfo"), plain->alias);

		if (list_length(names) != list_length(conditions))
			step_set_unsupported(step, psprintf("its pivot does not name a field of \"%s\" for "
												"each combination of values",
												plain->alias));
		if (list_length(fields) > MAX_NODE_FIELDS)
			refuse_too_many_fields(step);
		forboth (condition, conditions, named, names)
		{
			AggregateField *field = palloc(sizeof(AggregateField));

			*field = *plain;
			field->alias = doc_required_text(lfirst(named), "name");
			field->condition = lfirst(condition);
			fields = lappend(fields, field);
		}
	}
	return fields;
}

static void
read_hierarchy(Step *step, const Doc *parameters)
{
	step->kind = STEP_HIERARCHY;
	step->hierarchy.self_field = doc_required_text(parameters, "selfField");
	step->hierarchy.parent_field = doc_required_text(parameters, "parentField");
}

static void
read_hierarchical(Step *step, const Doc *parameters, List *groups, List *totals)
{
	HierarchyStep *hierarchy = &step->hierarchy;
	ListCell *cell;

	read_hierarchy(step, parameters);
	hierarchy->percentage_field = doc_text_or(parameters, "percentageField", NULL);
	hierarchy->totals = totals;
	hierarchy->group_by = list_make1(pstrdup(hierarchy->self_field));
	foreach (cell, groups)
	{
		if (strcmp(lfirst(cell), hierarchy->self_field) == 0)
			continue;
		if (strcmp(lfirst(cell), hierarchy->parent_field) != 0)
			step_set_unsupported(step, "groupings are not supported in a hierarchy");
		hierarchy->group_by = lappend(hierarchy->group_by, lfirst(cell));
	}
	foreach (cell, totals)
	{
		const AggregateField *total = lfirst(cell);

		if (total->condition != NULL)
			step_set_unsupported(step, "a pivot is not supported in a hierarchy");
		if (total->statistic > STATISTIC_AVG)
			step_set_unsupported(
				step, "medians, deviations and variances are not supported in a hierarchy");
		if (total->statistic > STATISTIC_COUNT && hierarchy->percentage_field != NULL)
			step_set_unsupported(step, "only SUM and COUNT are supported with a percentage");
	}
}

void
recipe_read_aggregate(Step *step, const Doc *parameters)
{
	const Doc *pivot = doc_get(parameters, "pivot_v2");
	List *groups = recipe_names(step, parameters, "groupings");
	List *fields = doc_list(parameters, "aggregations");
	ListCell *cell;

	foreach (cell, fields)
		lfirst(cell) = read_aggregation(step, lfirst(cell));
	if (doc_list(pivot, "sourceFields") != NIL)
		fields = pivot_fields(step, pivot, fields);
	else if (doc_list(parameters, "pivots") != NIL)
		step_set_unsupported(step, "the older \"pivots\" are not supported");

	if (recipe_choice(step, parameters, "nodeType", CHOICES("STANDARD", "HIERARCHICAL")))
		read_hierarchical(step, parameters, groups, fields);
	else
	{
		step->kind = STEP_AGGREGATE;
		step->aggregate = (AggregateStep){groups, fields};
	}
}

void
recipe_read_flatten(Step *step, const Doc *parameters)
{
	HierarchyStep *hierarchy = &step->hierarchy;
	const Doc *path = doc_get(parameters, "pathField");
	const Doc *ancestors = doc_get(parameters, "multiField");

	read_hierarchy(step, parameters);
	hierarchy->includes_self = doc_bool(parameters, "includeSelfId", false);
	hierarchy->separator = "/";
	hierarchy->path_starts_with_separator = true;
	hierarchy->empty_path_is_null = true;
	hierarchy->path_field = doc_text_or(path, "name", NULL);
	hierarchy->path_is_system = doc_bool(path, "isSystemField", false);
	hierarchy->ancestors_field = doc_text_or(ancestors, "name", NULL);
	hierarchy->ancestors_are_system = doc_bool(ancestors, "isSystemField", false);
}
