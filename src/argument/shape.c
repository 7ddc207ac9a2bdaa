/* Reads and checks the arguments that describe a hierarchy, and infers those left out. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "argument/infer.h"
#include "argument/keytype.h"
#include "argument/parent_array.h"
#include "argument/shape.h"
#include "forest/path.h"
#include "pg/call_argument.h"
#include "pg/version.h"

static const char *const missing_parents_names[] = {[MISSING_PARENTS_ORPHAN] = "orphan",
													[MISSING_PARENTS_ROOT] = "root",
													[MISSING_PARENTS_ADD] = "add",
													[MISSING_PARENTS_ERROR] = "error"};

ShapeSpec
shape_arguments(FunctionCallInfo fcinfo)
{
	return (ShapeSpec){
		.nodes.relid = optional_oid(fcinfo, "nodes"),
		.id = optional_text(fcinfo, "id"),
		.parent = optional_text(fcinfo, "parent"),
		.path_to_root = optional_text(fcinfo, "path_to_root"),
		.separator = optional_text(fcinfo, "separator"),
		.node_filter = optional_text(fcinfo, "node_filter"),
		.edges.relid = optional_oid(fcinfo, "edges"),
		.edge_child = optional_text(fcinfo, "edge_child"),
		.edge_parent = optional_text(fcinfo, "edge_parent"),
		.edge_filter = optional_text(fcinfo, "edge_filter"),
		.several_parents = optional_bool(fcinfo, "several_parents"),
		.missing_parents = optional_text(fcinfo, "missing_parents"),
		.order_by = optional_text(fcinfo, "order_by"),
		.valid_during = optional_text(fcinfo, "valid_during"),
	};
}

Shape *
shape_from_call(FunctionCallInfo fcinfo)
{
	ShapeSpec spec = shape_arguments(fcinfo);

	require_known_version();
	return shape_check(&spec);
}

static bool
has_edges(const ShapeSpec *spec)
{
	return OidIsValid(spec->edges.relid) || spec->edges.query != NULL;
}

static void
check_combination(const ShapeSpec *spec)
{
	if ((spec->parent != NULL) + (spec->path_to_root != NULL) + has_edges(spec) > 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("arguments \"parent\", \"path_to_root\" and \"edges\" exclude each other"),
				errhint("Give the one that says where a node's parent is."));
	if (!has_edges(spec) && (spec->edge_child || spec->edge_parent || spec->edge_filter))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("argument \"edges\" is needed"),
			errdetail("edge_child, edge_parent and edge_filter are read against the edge table."),
			errhint("Name the table, as in edges => 'assembly'."));
	if (spec->valid_during != NULL && spec->path_to_root != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("\"valid_during\" cannot be combined with \"path_to_root\""),
			errdetail("A node that moves has another path, so a path cannot follow it."),
			errhint("Give \"id\" and \"parent\", or pick the rows of one day with node_filter."));
	check_separator(spec->separator);
}

static void
check_id(Shape *shape)
{
	shape->given_id = argument_key(shape->nodes, "id", shape->spec.id);
	shape->id = list_copy(shape->given_id);
	prepare_key(shape->id);
	check_hashable(shape->id, "id");
}

static void
check_path(Shape *shape)
{
	ShapeSpec *spec = &shape->spec;
	const PathForm *form = path_form_check(shape->nodes, spec->path_to_root, spec->separator);
	List *id;

	shape->path_form = form;
	shape->path = form->kind == PATH_STRING ? linitial(form->parts) : form->key;
	if (spec->id == NULL)
		spec->id = form->kind == PATH_LEVELS || !has_primary_key(shape->nodes)
					   ? spec->path_to_root
					   : infer_id(shape->nodes);

	id = keys_as_levels(argument_key_list(shape->nodes, "id", spec->id));
	shape->id_is_path = list_length(id) == 1 && path_form_is(form, linitial(id));
	if (!shape->id_is_path)
	{
		check_id(shape);
		return;
	}
	shape->id = list_make1(form->key);
	shape->given_id = form->kind == PATH_STRING ? form->given : list_make1(form->key);
}

const char *
shape_key_of_id_sql(const Shape *shape, const char *shown_id)
{
	SqlExpr id = shape->shown_id;

	if (!shape->id_is_path || shape->path_form->kind != PATH_STRING)
		return shown_id;
	id.sql = shown_id;
	return path_key_of(shape->path_form, &id)->sql;
}

/* The id itself is not cast, since that could merge ids that their own type holds apart. */
static List *
match_id(const Shape *shape, List *reference, const char *argument)
{
	List *id = list_copy(shape->id);

	match_keys(id, "id", reference, argument);
	return id;
}

bool
shape_compares_as_id(const Shape *shape, const List *id_as_reference)
{
	return layouts_are_alike(layout_for_keys(shape->id, false),
							 layout_for_keys(id_as_reference, false));
}

bool
link_to_is_id(const Shape *shape, const List *link_to)
{
	return same_expressions(link_to, shape->given_id) && shape_compares_as_id(shape, link_to);
}

static void
check_edges(Shape *shape)
{
	const ShapeSpec *spec = &shape->spec;

	shape->edges = scope_create(spec->edges, "edge", spec->inputs);
	require_reference(shape->edges, "edge_child", spec->edge_child, shape->nodes);
	require_reference(shape->edges, "edge_parent", spec->edge_parent, shape->nodes);
	shape->edge_child = argument_key(shape->edges, "edge_child", spec->edge_child);
	shape->parent = argument_key(shape->edges, "edge_parent", spec->edge_parent);
	if (spec->edge_filter != NULL)
		shape->edge_filter = argument_condition(shape->edges, "edge_filter", spec->edge_filter);

	shape->parent = expand_parent_array(shape, "edge_parent", shape->parent);
	shape->id_as_child = match_id(shape, shape->edge_child, "edge_child");
	shape->id_as_parent = match_id(shape, shape->parent, "edge_parent");
}

static void
check_parent(Shape *shape)
{
	if (shape->spec.parent == NULL)
		shape->spec.parent = infer_reference(shape->nodes, "parent", shape->nodes, shape->id);
	shape->parent = argument_key(shape->nodes, "parent", shape->spec.parent);
	shape->parent = expand_parent_array(shape, "parent", shape->parent);
	shape->id_as_parent = match_id(shape, shape->parent, "parent");
}

/* A reference that compares otherwise than the ids do need not be fit to become one. */
static void
check_can_become_id(const Shape *shape, const List *id_as_reference, const char *argument)
{
	if (!shape_compares_as_id(shape, id_as_reference))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("missing_parents => 'add' needs \"%s\" to compare as \"id\" does", argument),
				errhint("Cast \"%s\" to the type and collation of the id.", argument));
}

static void
check_missing_parents(Shape *shape)
{
	if (shape->spec.missing_parents != NULL)
		shape->missing_parents =
			argument_choice("missing_parents", &shape->spec.missing_parents, missing_parents_names,
							lengthof(missing_parents_names));
	else if (shape->id_is_path)
		shape->missing_parents = MISSING_PARENTS_ADD;
	shape->spec.missing_parents = missing_parents_names[shape->missing_parents];
	if (shape->missing_parents != MISSING_PARENTS_ADD || shape->id_is_path)
		return;

	if (shape->path != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("missing_parents => 'add' with \"path_to_root\" needs \"id\" to be the path"),
			errdetail("A parent that has no row would have no id."),
			errhint("Pass %s.", hint_argument("id", shape->spec.path_to_root)));
	check_can_become_id(shape, shape->id_as_parent, shape->edges ? "edge_parent" : "parent");
	if (shape->edges != NULL)
		check_can_become_id(shape, shape->id_as_child, "edge_child");
}

Shape *
shape_check(const ShapeSpec *given)
{
	Shape *shape = palloc0(sizeof(Shape));
	ShapeSpec *spec = &shape->spec;

	*spec = *given;
	if (spec->separator == NULL)
		spec->separator = "/";
	check_combination(spec);

	shape->nodes = scope_create(spec->nodes, "node", spec->inputs);
	if (spec->path_to_root != NULL)
		check_path(shape);
	else
	{
		if (spec->id == NULL)
			spec->id = infer_id(shape->nodes);
		check_id(shape);
		if (has_edges(spec))
			check_edges(shape);
		else
			check_parent(shape);
	}
	check_missing_parents(shape);
	if (spec->node_filter != NULL)
		shape->node_filter = argument_condition(shape->nodes, "node_filter", spec->node_filter);
	if (spec->order_by != NULL)
		shape->order_by = order_by_check(shape->nodes, spec->order_by);
	if (spec->valid_during != NULL)
		shape->validity =
			validity_check(shape->edges ? shape->edges : shape->nodes, spec->valid_during);

	if (list_length(shape->id) == 1)
		shape->shown_id = *(SqlExpr *) linitial(shape->given_id);
	else
		shape->shown_id = (SqlExpr){
			.sql = psprintf("(ROW(%s)::pg_catalog.text)", expression_list_sql(shape->given_id)),
			.type = TEXTOID,
			.typmod = -1,
			.collation = DEFAULT_COLLATION_OID};
	return shape;
}
