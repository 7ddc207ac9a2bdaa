/* Reads and checks the arguments that describe a hierarchy, and infers those left out. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "argument/infer.h"
#include "argument/keytype.h"
#include "argument/parent_array.h"
#include "argument/shape.h"
#include "pg/call.h"
#include "pg/version.h"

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
	if (spec->separator[0] == '\0' || strchr(spec->separator, '"') != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid argument \"separator\": must not be empty or hold a double quote"),
				errhint("Give the text that stands between a path's segments, such as '/'."));
}

static void
check_path(Shape *shape)
{
	SqlExpr *path = argument_expression(shape->nodes, "path_to_root", shape->spec.path_to_root);
	Oid type = getBaseType(path->type);

	if (!is_ltree(type) && TypeCategory(type) != TYPCATEGORY_STRING)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg(
				"invalid argument \"path_to_root\": must be a string or an ltree, not of type %s",
				format_type_be(type)),
			errhint("Make a string of it, as in %s.",
					type_is_array(type)
						? hint_argument("path_to_root",
										psprintf("array_to_string(%s, %s)", path->written,
												 quote_literal_cstr(shape->spec.separator)))
						: hint_cast("path_to_root", path, TEXTOID)));

	/* A type such as citext is text that compares in its own way. */
	shape->path = cast_expression(path, IsBinaryCoercible(type, TEXTOID) ? type : TEXTOID);
	shape->path_separator = is_ltree(type) ? "." : shape->spec.separator;
	check_hashable(list_make1(shape->path), "path_to_root");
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

Shape *
shape_check(const ShapeSpec *given)
{
	Shape *shape = palloc0(sizeof(Shape));
	ShapeSpec *spec = &shape->spec;

	*spec = *given;
	if (spec->separator == NULL)
		spec->separator = "/";
	if (spec->missing_parents == NULL)
		spec->missing_parents = "orphan";
	check_combination(spec);

	shape->nodes = scope_create(spec->nodes, "node", spec->inputs);
	if (spec->id == NULL)
		spec->id = infer_id(shape->nodes);
	shape->given_id = argument_key(shape->nodes, "id", spec->id);
	shape->id = list_copy(shape->given_id);
	prepare_key(shape->id);
	check_hashable(shape->id, "id");

	if (spec->path_to_root != NULL)
		check_path(shape);
	else if (has_edges(spec))
		check_edges(shape);
	else
		check_parent(shape);
	if (spec->node_filter != NULL)
		shape->node_filter = argument_condition(shape->nodes, "node_filter", spec->node_filter);
	if (spec->order_by != NULL)
		shape->order_by = order_by_check(shape->nodes, spec->order_by);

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
