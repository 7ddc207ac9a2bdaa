/* Says which columns a wide view has, and defines it if they or its query have changed. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_class_d.h"
#include "commands/comment.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
#include "registry/lend_create.h"
#include "registry/recognise.h"
#include "registry/yielding_relation.h"
#include "stored/ddl/bi_views.h"
#include "stored/ddl/define_view.h"
#include "stored/ddl/refreshed_list.h"
#include "stored/ddl/wide_query.h"
#include "stored/ddl/wide_view.h"
#include "stored/measure_table.h"

/* A view that was restored without its record still has this to tell the measures' columns by. */
#define MEASURE_COMMENT "never add this up over nodes: the total_value of measure "

/* The view as it is put together. */
typedef struct WideView
{
	YieldingRelation relation;
	const char *name; /* NULL until it is made */
	Oid relid;
	Oid report;
	WideSources sources;
	List *node_columns; /* of the node table */

	List *columns;
	List *values; /* the SQL for each */
} WideView;

static YieldingRelation
view_of(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return (YieldingRelation){stored->object, measure_table_name(stored, measure).schema,
							  measure_view_name(stored, measure, "wide"), is_wide_view};
}

static const char *
column_comment(Oid relid, const char *name)
{
	const char *comment = GetComment(relid, RelationRelationId, get_attnum(relid, name));

	return comment ? comment : "";
}

/* The columns that we gave a table, as they are now; NIL if it or one of them is gone. */
static List *
given_columns(const StoredObject *object, Oid relid)
{
	List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	List *columns = present ? created_columns(object, relid) : NIL;
	ListCell *cell;

	foreach (cell, columns)
	{
		OwnedColumn *column = lfirst(cell);
		const OwnedColumn *found = column_named(present, column->name);

		if (found == NULL)
			return NIL;
		column->type = found->type;
		column->collation = found->collation;
		column->comment = column_comment(relid, column->name);
	}
	return columns;
}

/* Returns false if one is out of order. */
static bool
find_sources(WideView *view, const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const StoredObject *object = stored->object;
	TableName table = measure_table_name(stored, measure);
	Oid nodes = created_relation_on_record(object, object->schema_name,
										   stored_relation_name(stored, "node"));
	Oid values = created_relation_on_record(object, table.schema, table.name);
	List *value_columns = given_columns(object, values);

	view->report = created_relation_on_record(object, table.schema,
											  measure_view_name(stored, measure, "report"));
	view->node_columns = given_columns(object, nodes);
	if (view->node_columns == NIL || value_columns == NIL || !OidIsValid(view->report) ||
		!column_fits(linitial(view->node_columns), linitial(value_columns)))
		return false;
	view->sources = (WideSources){
		.nodes = quote_relation(nodes),
		.values = quote_relation(values),
		.id = linitial(view->node_columns),
		.groups = list_copy_tail(value_columns, SUMMARY_COLUMN_FIRST_GROUP),
		.measures = measures_in_table(stored_hierarchy_load(object)->measures, measure)};
	return true;
}

static OwnedColumn *
measure_column(const StoredMeasure *measure)
{
	return giving_way(owned_column(measure->type, wide_column_type(measure), InvalidOid,
								   psprintf(MEASURE_COMMENT "\"%s\"", measure->type)));
}

static bool
is_among(const OwnedColumn *column, const List *wanted)
{
	ListCell *cell;

	foreach (cell, wanted)
		if (strcmp(((OwnedColumn *) lfirst(cell))->comment, column->comment) == 0)
			return true;
	return position_standing_for(wanted, column->stands_for) >= 0;
}

/* Those of measures that are gone. They can go only with the view, so users' views keep them. */
static List *
former_columns(const WideView *view, const List *wanted)
{
	List *former = NIL;
	List *recorded;
	ListCell *cell;

	if (!OidIsValid(view->relid) || !view_has_dependents(view->relid))
		return NIL;
	recorded = created_columns(view->relation.object, view->relid);
	foreach (cell, present_columns(view->relid))
	{
		OwnedColumn *column = lfirst(cell);
		const OwnedColumn *record = column_named(recorded, column->name);

		column->comment = column_comment(view->relid, column->name);
		column->stands_for = record ? record->stands_for : column->name;
		if ((record || strncmp(column->comment, MEASURE_COMMENT, strlen(MEASURE_COMMENT)) == 0) &&
			!is_among(column, wanted))
			former = lappend(former, column);
	}
	return former;
}

/* Those that have a column keep it. */
static void
leave_out_excess(WideView *view, int excess)
{
	List *recorded =
		OidIsValid(view->relid) ? created_columns(view->relation.object, view->relid) : NIL;

	for (int i = list_length(view->sources.measures) - 1; i >= 0 && excess > 0; i--)
	{
		const StoredMeasure *measure = list_nth(view->sources.measures, i);

		if (position_standing_for(recorded, measure->type) >= 0)
			continue;
		ereport(WARNING, errcode(ERRCODE_TOO_MANY_COLUMNS),
				errmsg("view \"%s\" has no room for measure \"%s\"", view->relation.stands_for,
					   measure->type),
				errdetail("A view can have at most %d columns.", MaxHeapAttributeNumber),
				errhint("The report view has its rows."));
		view->sources.measures = list_delete_nth_cell(view->sources.measures, i);
		excess--;
	}
}

static List *
measure_columns(const List *measures)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, measures)
		columns = lappend(columns, measure_column(lfirst(cell)));
	return columns;
}

static char *
build_query(WideView *view)
{
	WideSources *sources = &view->sources;
	List *former = former_columns(view, measure_columns(sources->measures));
	List *values;
	const char *from;
	ListCell *cell;

	view->columns = list_concat(
		shown_node_columns(view->node_columns, sources->groups, &view->values), sources->groups);
	((OwnedColumn *) linitial(view->columns))->comment = WIDE_VIEW_ID_COMMENT;
	if (list_length(view->columns) + list_length(former) + list_length(sources->measures) >
		MaxHeapAttributeNumber)
		leave_out_excess(view, list_length(view->columns) + list_length(former) +
								   list_length(sources->measures) - MaxHeapAttributeNumber);

	from = wide_query_from(sources, &values);
	view->columns =
		list_concat(list_concat(view->columns, measure_columns(sources->measures)), former);
	view->values = list_concat(view->values, values);
	foreach (cell, former)
		view->values = lappend(view->values, psprintf("NULL::%s", column_type(lfirst(cell))));

	columns_give_way(view->relation.object, view->relid, view->columns);
	return psprintf("SELECT %s FROM %s", select_list(view->values, view->columns), from);
}

static void
define_if_changed(WideView *view, const char *query)
{
	ViewDefinition definition = {.schema = view->relation.schema,
								 .name = view->name,
								 .comment = WIDE_VIEW_COMMENT,
								 .columns = view->columns,
								 .rows = query,
								 .model = view->report};

	if (view->name == NULL)
		definition.name = yielding_relation_free_name(&view->relation);
	else if (yielding_view_has(&view->relation, view->name, query))
		return;
	view_define(view->relation.object, &definition);
	yielding_relation_record(&view->relation, definition.name, query);
}

void
wide_view_define(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const StoredObject *object = stored->object;
	WideView view = {view_of(stored, measure)};
	GucScope settings;
	List *lent;

	if (!find_sources(&view, stored, measure))
		return;
	settings = view_settings_begin();
	lent = create_right_lend(object);
	view.name = yielding_relation_find(&view.relation);
	if (view.name != NULL)
		view.relid = created_relation_on_record(object, view.relation.schema, view.name);
	if (view.sources.groups != NIL && list_length(view.sources.measures) > 1)
		view.sources.refreshed_list = refreshed_list_define(stored, view.sources.measures);
	define_if_changed(&view, build_query(&view));
	if (view.sources.groups != NIL && view.sources.refreshed_list == NULL)
		refreshed_list_drop(object, measure);
	create_right_take_back(object, lent);
	guc_scope_end(settings);
}

void
wide_views_define(const StoredHierarchy *stored)
{
	ListCell *cell;

	wide_view_define(stored, NULL);
	foreach (cell, one_for_each_target(stored->measures))
		wide_view_define(stored, lfirst(cell));
}

void
wide_view_detach(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	YieldingRelation view = view_of(stored, measure);
	const char *name = yielding_relation_find(&view);

	if (name != NULL)
		view_detach(stored->object, view.schema, name);
}

void
wide_view_drop(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	YieldingRelation view = view_of(stored, measure);

	yielding_relation_drop(&view);
	refreshed_list_drop(stored->object, measure);
}
