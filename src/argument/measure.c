/* Checks the arguments of a measure, and infers its links where they were left out. */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/deparse.h"
#include "argument/fact_value.h"
#include "argument/hint.h"
#include "argument/infer.h"
#include "argument/keytype.h"
#include "argument/link_key.h"
#include "argument/measure.h"
#include "argument/path_link.h"
#include "pg/call_argument.h"
#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"

static const char *const unplaced_names[] = {
	[UNPLACED_WARN] = "warn", [UNPLACED_ERROR] = "error", [UNPLACED_IGNORE] = "ignore"};

static bool
is_part_of(const List *key, const SqlExpr *expr)
{
	ListCell *cell;

	foreach (cell, key)
		if (equal(expression_tree(lfirst(cell)), expression_tree(expr)))
			return true;
	return false;
}

/* Refuses "a, b" for the id (a, b). As alternatives, they would link a fact to too many nodes. */
static void
check_not_parts_of_id(const Shape *shape, const List *link_to, const char *text)
{
	ListCell *cell;

	if (list_length(shape->id) == 1)
		return;
	foreach (cell, shape->id)
	{
		bool listed = false;
		ListCell *key;

		foreach (key, link_to)
			listed |= list_length(lfirst(key)) == 1 && is_part_of(lfirst(key), lfirst(cell));
		if (!listed)
			return;
	}
	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg("invalid argument \"link_to\": lists the parts of a composite id as alternatives"),
		errhint("Put them in parentheses, %s, and the links too.",
				hint_argument("link_to", psprintf("(%s)", text))));
}

static bool
is_the_path(const Shape *shape, const List *keys)
{
	return shape->id_is_path && list_length(keys) == 1 &&
		   path_form_is(shape->path_form, linitial(keys));
}

static List *
check_link_to(Measure *measure, const Shape *shape)
{
	MeasureSpec *spec = &measure->spec;
	List *link_to;

	if (spec->link_to == NULL && spec->links == NULL && shape->id_is_path)
		spec->links = infer_path_links(measure->facts, shape);
	if (spec->link_to == NULL && spec->links == NULL)
		spec->link_to = infer_referenced_key(measure->facts, shape->nodes);

	/* Levels are stored as one key, so that they cannot be read as alternatives later. */
	if (spec->link_to == NULL && shape->id_is_path && shape->path_form->kind == PATH_LEVELS)
		spec->link_to = path_as_key_text(shape->path_form, shape->nodes->alias);
	if (spec->link_to == NULL)
		spec->link_to = shape->spec.id;

	link_to = argument_key_list(shape->nodes, "link_to", spec->link_to);
	check_not_parts_of_id(shape, link_to, spec->link_to);
	return is_the_path(shape, keys_as_levels(link_to)) ? keys_as_levels(link_to) : link_to;
}

static void
add_link(Measure *measure, List *link, List *link_to, PathForm *path)
{
	measure->links = lappend(measure->links, link);
	measure->link_to = lappend(measure->link_to, link_to);
	measure->link_paths = lappend(measure->link_paths, path);
}

static void
add_path_link(Measure *measure, const Shape *shape, PathForm *path)
{
	add_link(measure, list_make1(path->key), shape->id, path);
}

static void
check_links(Measure *measure, const Shape *shape)
{
	MeasureSpec *spec = &measure->spec;
	List *link_to = check_link_to(measure, shape);
	List *links;
	ListCell *cell;

	if (spec->links == NULL && is_the_path(shape, link_to))
		spec->links = infer_path_links(measure->facts, shape);
	if (spec->links == NULL)
		spec->links = infer_reference(measure->facts, "links", shape->nodes,
									  list_length(link_to) == 1 ? linitial(link_to) : NIL);
	links = argument_key_list(measure->facts, "links", spec->links);
	if (is_the_path(shape, link_to))
		links = join_level_links(links, shape);
	if (list_length(link_to) > 1 && list_length(link_to) != list_length(links))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("arguments \"links\" and \"link_to\" do not pair up"),
			errdetail("One lists %d and the other %d.", list_length(links), list_length(link_to)),
			errhint("Give one link_to for all the links, or one for each."));

	foreach (cell, links)
	{
		List *target = list_copy(
			list_nth(link_to, list_length(link_to) > 1 ? foreach_current_index(cell) : 0));
		PathForm *path = is_the_path(shape, list_make1(target))
							 ? path_link_check(measure->facts, lfirst(cell), shape)
							 : NULL;

		if (path != NULL)
			add_path_link(measure, shape, path);
		else
		{
			match_link(measure->facts, lfirst(cell), shape->nodes, target);
			add_link(measure, lfirst(cell), target, NULL);
		}
	}
}

/* Whether the part is the whole's own table, or a partition or child of it. */
static bool
rows_are_among(const Scope *part, const Scope *whole)
{
	return OidIsValid(part->relid) && OidIsValid(whole->relid) &&
		   (part->relid == whole->relid ||
			typeInheritsFrom(get_rel_type_id(part->relid), get_rel_type_id(whole->relid)));
}

/* Between a table and itself, the foreign key leads to a row's parent, and is no link to infer. */
static bool
facts_are_own_rows(const Measure *measure, const Shape *shape)
{
	if (measure->spec.links != NULL)
		return false;
	if (measure->spec.own_rows || rows_are_among(measure->facts, shape->nodes))
		return true;
	if (rows_are_among(shape->nodes, measure->facts))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"links\" is needed"),
				errdetail("Only some rows of \"%s\" are rows of \"%s\".", measure->facts->name,
						  shape->nodes->name),
				errhint("To link each node's own row to it, pass %s.",
						hint_argument("facts", quote_relation(shape->nodes->relid))));
	return false;
}

static void
narrow_filter(Measure *measure, const char *argument, const char *condition)
{
	if (measure->fact_filter != NULL)
		condition = psprintf("%s AND %s", condition, measure->fact_filter->sql);
	measure->fact_filter = argument_condition(measure->facts, argument, condition);
}

/* Checks some expressions of the nodes again, over facts that are rows of the same table. */
static List *
over_own_rows(const Scope *facts, const char *argument, const List *of_nodes)
{
	List *exprs = NIL;
	ListCell *cell;

	foreach (cell, of_nodes)
	{
		const char *sql = deparse_target(((SqlExpr *) lfirst(cell))->query, facts->alias);

		exprs = lappend(exprs, argument_expression(facts, argument, sql));
	}
	return exprs;
}

static void
keep_rows_that_hold(Measure *measure, const Validity *validity)
{
	measure->filter_parts = over_own_rows(measure->facts, "valid_during", validity->given);
	if (measure->fact_filter != NULL)
		measure->filter_parts = lcons(measure->fact_filter, measure->filter_parts);
	narrow_filter(measure, "valid_during", validity_holds_now_sql(validity, measure->facts->alias));
}

/* The links come from the shape at each check, so a stored measure follows a new id or filter. */
static void
link_own_rows(Measure *measure, const Shape *shape)
{
	const char *alias = measure->facts->alias;
	const List *own = shape->id_is_path ? shape->path_form->given : shape->given_id;
	List *target = list_copy(shape->id);
	List *link;

	if (measure->spec.link_to != NULL)
		argument_key_list(shape->nodes, "link_to", measure->spec.link_to);
	measure->spec.link_to = NULL;
	link = over_own_rows(measure->facts, "id", own);
	if (shape->id_is_path)
		add_path_link(
			measure, shape,
			path_form_for_link(measure->facts, shape->path_form->kind, link, shape->path_form));
	else
	{
		match_keys(target, "id", link, "links");
		add_link(measure, link, target, NULL);
	}

	if (shape->node_filter != NULL)
		narrow_filter(measure, "node_filter", deparse_target(shape->node_filter->query, alias));
	if (shape_has_dated_nodes(shape) && measure->spec.timing.fact_time == NULL)
		keep_rows_that_hold(measure, shape->validity);
}

static void
check_weight(Measure *measure, const Shape *shape)
{
	if (measure->aggregate != AGGREGATE_SUM)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"weight\" goes with sum only"),
				errhint("For a weighted count, sum the value '1'."));
	measure->weight =
		cast_to_numeric(argument_expression(shape->edges ? shape->edges : shape->nodes, "weight",
											measure->spec.weight),
						"weight");
}

static void
refuse_combination(bool applies, const char *one, const char *other, const char *hint)
{
	if (applies)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s cannot be combined with %s", one, other), errhint("%s", hint));
}

#define WITHOUT_FACT_ID "Give each fact one row, as with a view, and leave out fact_id."

/* It is checked as "links" is, so an error would name that. */
static void
check_counterparty_link(Measure *other, const Shape *shape)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		check_links(other, shape);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = argument_error("counterparty");
		error->hint = pstrdup("Give a link to the other side, of the same type as \"links\".");
		ReThrowError(error);
	}
	PG_END_TRY();
}

static void
check_counterparty(Measure *measure, const Shape *shape)
{
	const char *name = "\"counterparty\"";
	Measure *other = palloc0(sizeof(Measure));

	refuse_combination(measure->aggregate != AGGREGATE_SUM && measure->aggregate != AGGREGATE_COUNT,
					   name, psprintf("aggregate => '%s'", measure->spec.aggregate),
					   "Use sum or count.");
	refuse_combination(shape->spec.several_parents, name, "\"several_parents\"",
					   "Keep one parent for each node, with a filter.");
	refuse_combination(measure->fact_id != NIL, name, "\"fact_id\"", WITHOUT_FACT_ID);

	other->facts = measure->facts;
	other->fact_filter = measure->fact_filter;
	other->spec =
		(MeasureSpec){.links = measure->spec.counterparty, .link_to = measure->spec.link_to};
	argument_key(measure->facts, "counterparty", measure->spec.counterparty);
	refuse_combination(list_length(measure->links) > 1, name, "several \"links\"",
					   "Give one link for each side of a fact.");
	check_counterparty_link(other, shape);
	refuse_combination(measure_has_array_link(measure) || measure_has_array_link(other), name,
					   "an array of \"links\"", "Give one link for each side of a fact.");
	measure->other_side = other;
}

static bool
has_name(const List *expressions, const char *name)
{
	ListCell *cell;

	foreach (cell, expressions)
		if (((SqlExpr *) lfirst(cell))->name != NULL &&
			strcmp(((SqlExpr *) lfirst(cell))->name, name) == 0)
			return true;
	return false;
}

static void
check_time(Measure *measure, const Shape *shape)
{
	Timing *timing = timing_check(&measure->spec.timing, shape, measure->facts, measure->aggregate,
								  measure->group_by);

	measure->timing = timing;
	measure->groups = measure->group_by;
	if (timing == NULL)
		return;
	timing->snapshot_filter = measure->fact_filter;
	timing->rules.is_tally = measure->spec.is_tally;
	if (has_periods(timing))
	{
		while (has_name(measure->group_by, timing->period->name))
			timing->period->name = psprintf("%s_", timing->period->name);
		measure->groups = lappend(list_copy(measure->group_by), timing->period);
	}
	refuse_combination(climbs_history(timing) && measure->weight != NULL && measure->fact_id != NIL,
					   "\"weight\" under \"valid_during\"", "\"fact_id\"", WITHOUT_FACT_ID);
}

MeasureSpec
measure_arguments(FunctionCallInfo fcinfo)
{
	return (MeasureSpec){
		.facts.relid = optional_oid(fcinfo, "facts"),
		.value = optional_text(fcinfo, "value"),
		.links = optional_text(fcinfo, "links"),
		.link_to = optional_text(fcinfo, "link_to"),
		.aggregate = optional_text(fcinfo, "aggregate"),
		.fact_filter = optional_text(fcinfo, "fact_filter"),
		.fact_id = optional_text(fcinfo, "fact_id"),
		.group_by = optional_text(fcinfo, "group_by"),
		.weight = optional_text(fcinfo, "weight"),
		.unplaced = optional_text(fcinfo, "unplaced"),
		.timing = timing_arguments(fcinfo),
		.counterparty = optional_text(fcinfo, "counterparty"),
	};
}

Measure *
measure_check(const Shape *shape, const MeasureSpec *given)
{
	Measure *measure = palloc0(sizeof(Measure));
	MeasureSpec *spec = &measure->spec;

	*spec = *given;
	measure->aggregate = spec->aggregate ? aggregate_by_name(spec->aggregate) : AGGREGATE_SUM;
	spec->aggregate = aggregate_info(measure->aggregate)->name;
	measure->facts = scope_create(spec->facts, "fact", shape->spec.inputs);
	check_value(measure);
	if (spec->fact_filter != NULL)
		measure->fact_filter = argument_condition(measure->facts, "fact_filter", spec->fact_filter);
	spec->own_rows = facts_are_own_rows(measure, shape);
	if (spec->own_rows)
		link_own_rows(measure, shape);
	else
		check_links(measure, shape);
	if (spec->fact_id != NULL)
		measure->fact_id = argument_key(measure->facts, "fact_id", spec->fact_id);
	if (spec->group_by != NULL)
		measure->group_by = argument_list(measure->facts, "group_by", spec->group_by);
	if (spec->weight != NULL)
		check_weight(measure, shape);
	measure->unplaced =
		argument_choice("unplaced", &spec->unplaced, unplaced_names, lengthof(unplaced_names));
	check_hashable(measure->fact_id, "fact_id");
	check_hashable(measure->group_by, "group_by");
	check_time(measure, shape);
	if (spec->counterparty != NULL)
		check_counterparty(measure, shape);
	return measure;
}

Measure *
measure_of_weight(const Shape *shape, const char *weight)
{
	Measure *measure = palloc(sizeof(Measure));

	*measure = (Measure){.spec.weight = weight, .aggregate = AGGREGATE_SUM};
	check_weight(measure, shape);
	return measure;
}

static void
name_measures(void *measures)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, (List *) measures)
		if (((Measure *) lfirst(cell))->spec.name != NULL)
			names = append_unique_string(names, ((Measure *) lfirst(cell))->spec.name);
	if (names != NIL)
		errcontext("%s \"%s\"", list_length(names) == 1 ? "measure" : "one of the measures",
				   join_strings(names, "\", \""));
}

void
measures_context_begin(ErrorContextCallback *context, const List *measures)
{
	*context =
		(ErrorContextCallback){error_context_stack, name_measures, unconstify(List *, measures)};
	error_context_stack = context;
}

void
measures_context_end(const ErrorContextCallback *context)
{
	error_context_stack = context->previous;
}

Period
measure_last_period(const Measure *measure)
{
	ErrorContextCallback context;
	Period last;

	measures_context_begin(&context, list_make1(unconstify(Measure *, measure)));
	last = timing_last_period(measure->timing);
	measures_context_end(&context);
	return last;
}

List *
measure_link_parts(const Measure *measure)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, measure->links)
	{
		const PathForm *path = list_nth(measure->link_paths, foreach_current_index(cell));

		parts = list_concat(parts, path ? path->parts : lfirst(cell));
	}
	return parts;
}

bool
measure_has_array_link(const Measure *measure)
{
	for (int i = 0; i < list_length(measure->links); i++)
		if (link_array_part(list_nth(measure->links, i), list_nth(measure->link_to, i)) != NO_ARRAY)
			return true;
	return false;
}
