/* Writes the queries of the ancestry view and the report views. */
#include "postgres.h"

#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/quote.h"
#include "registry/created_relation.h"
#include "registry/give_way.h"
#include "stored/ddl/bi_views.h"
#include "stored/ddl/define_view.h"
#include "stored/ddl/report_values.h"

static OwnedColumn *
view_column(const OwnedColumn *like, const char *name, const char *comment)
{
	OwnedColumn *column = palloc(sizeof(OwnedColumn));

	*column = (OwnedColumn){name, like->type, like->collation, comment};
	return column;
}

static char *
column_of(const char *alias, const OwnedColumn *column)
{
	return psprintf("%s.%s", alias, quote_identifier(column->name));
}

/* Says that d is a or below it, in the way that an index on the node table finds d. */
static char *
in_branch_condition(const OwnedTable *nodes, const char *equality)
{
	int start = position_standing_for(nodes->columns, BRANCH_START_COLUMN);
	int end = position_standing_for(nodes->columns, BRANCH_END_COLUMN);
	const char *in_range;

	if (start < 0)
		return psprintf("(d.ancestors @> ARRAY[a.node_id] OR d.node_id %s a.node_id)", equality);
	in_range = psprintf("%s BETWEEN %s AND %s", column_of("d", list_nth(nodes->columns, start)),
						column_of("a", list_nth(nodes->columns, start)),
						column_of("a", list_nth(nodes->columns, end)));

	/*
	 * The planner takes a range from another row to hold a ninth of the table, and would rather
	 * scan. It multiplies its guesses, while the btree drops the repeated bounds.
	 */
	return psprintf("%1$s AND %1$s AND %1$s", in_range);
}

/*
 * The join says one thing twice, so that either end can be reached from the other by an index. A
 * UNION with the pairs at distance 0 would keep the planner from doing so when the view is joined,
 * and a function such as array_append would under a policy, since it is not leakproof.
 */
void
define_ancestry_view(const StoredHierarchy *stored, const OwnedTable *nodes)
{
	const OwnedColumn *id = linitial(nodes->columns);
	const char *equality = quote_equality_operator(id->type);
	ViewDefinition view = {
		.schema = nodes->schema,
		.name = stored_relation_name(stored, "ancestry"),
		.comment = "the bridge table: each node paired with itself and with each of its ancestors",
		.columns =
			list_make3(view_column(id, "ancestor_id", "the node above, or the node itself"),
					   view_column(id, "descendant_id", "the node below, or the node itself"),
					   view_column(list_nth(nodes->columns, NODE_COLUMN_DEPTH), "distance",
								   "the fewest steps between them")),
		.rows = psprintf("SELECT a.node_id AS ancestor_id, d.node_id AS descendant_id, "
						 "COALESCE(d.distances[array_position(d.ancestors, a.node_id)], "
						 "array_position(d.ancestors, a.node_id), 0) AS distance "
						 "FROM %1$s a JOIN %1$s d ON %3$s "
						 "AND (a.node_id %2$s ANY (d.ancestors) OR a.node_id %2$s d.node_id) "
						 "WHERE d.ancestors IS NOT NULL",
						 owned_table_name(nodes), equality, in_branch_condition(nodes, equality))};

	view_define(stored->object, &view);
}

/* A report view as it is put together: its columns, and the SQL for each. */
typedef struct Report
{
	List *columns;
	List *values;
} Report;

static void
add_to_report(Report *report, OwnedColumn *column, char *value)
{
	report->columns = lappend(report->columns, column);
	report->values = lappend(report->values, value);
}

/* Renames a node column that has the name of a group, such as "status". */
static char *
prefixed_name(const OwnedColumn *column, const List *taken)
{
	char *name = makeObjectName("node", column->name, NULL);

	for (int number = 2; column_named(taken, name) != NULL; number++)
		name = makeObjectName("node", column->name, psprintf("%d", number));
	return name;
}

static void
add_node_columns(Report *report, const List *columns, const List *later)
{
	int total_status = position_standing_for(columns, TOTAL_STATUS_COLUMN);
	ListCell *cell;

	foreach (cell, columns)
	{
		const OwnedColumn *column = lfirst(cell);
		int position = foreach_current_index(cell);
		OwnedColumn *shown = view_column(column, column->name, column->comment);
		char *value = column_of("n", column);

		if (position == NODE_COLUMN_DISTANCES || column->stands_for != NULL)
			continue;
		if (position == NODE_COLUMN_STATUS && total_status >= 0)
		{
			value = psprintf("COALESCE(%s, %s)", column_of("n", list_nth(columns, total_status)),
							 value);
			shown->comment = psprintf(
				"%s; incomplete if its total lacks what lies on or below a loop beneath it",
				column->comment);
		}
		if (column_named(later, column->name) != NULL)
			shown->name = prefixed_name(column, list_concat_copy(columns, later));
		add_to_report(report, shown, value);
	}
}

static void
add_sort_order(Report *report, const List *node_columns)
{
	int position = position_standing_for(node_columns, SORT_ORDER_COLUMN);
	const OwnedColumn *column;

	if (position < 0)
		return;
	column = list_nth(node_columns, position);
	add_to_report(report, giving_way(view_column(column, SORT_ORDER_COLUMN, column->comment)),
				  column_of("n", column));
}

List *
shown_node_columns(const List *node_columns, const List *later, List **values)
{
	Report report = {0};
	int others;

	add_node_columns(&report, node_columns, later);
	others = list_length(report.columns);
	add_sort_order(&report, node_columns);
	if (list_length(report.columns) > others)
	{
		OwnedColumn *sort_order = llast(report.columns);
		List *taken = list_concat(list_copy_head(report.columns, others), later);

		/* A measure may have any name, so it alone is left to give way. */
		sort_order->stands_for = NULL;
		for (int count = 1; column_named(taken, sort_order->name) != NULL; count++)
			sort_order->name = with_underscores(SORT_ORDER_COLUMN, count);
	}
	*values = report.values;
	return report.columns;
}

void
define_report_view(const StoredHierarchy *stored, const OwnedTable *nodes, const OwnedTable *values,
				   const char *name)
{
	const OwnedColumn *id = linitial(nodes->columns);
	List *measures = list_copy_tail(values->columns, SUMMARY_COLUMN_TYPE);
	List *shares = share_columns();
	List *statement = statement_columns();
	ReportValues derived;
	ViewDefinition view = {.schema = values->schema,
						   .name = name,
						   .comment =
							   "each node with its values; never add total_value up over nodes\n"
							   "sum additive_value instead, for one measure_type at a time"};
	Report report = {0};
	StringInfoData from;
	ListCell *cell;

	initStringInfo(&from);
	appendStringInfo(&from, "%s n JOIN %s s ON s.node_id %s n.node_id", owned_table_name(nodes),
					 owned_table_name(values), quote_equality_operator(id->type));
	derived = report_values(stored, nodes, values, &from);
	add_node_columns(&report, nodes->columns, list_concat_copy(measures, shares));
	foreach (cell, measures)
	{
		/* Tools list columns in this order, so the first value is the one that is safe to sum. */
		if (lfirst(cell) == list_nth(values->columns, SUMMARY_COLUMN_FIRST_VALUE))
			add_to_report(&report, lsecond(statement), derived.additive_value);
		add_to_report(&report, lfirst(cell), column_of("s", lfirst(cell)));
	}
	add_to_report(&report, linitial(shares), derived.share_of_parent);
	add_to_report(&report, lsecond(shares), derived.share_of_root);
	add_to_report(&report, linitial(statement), derived.value_to_parent);
	add_sort_order(&report, nodes->columns);

	columns_give_way(stored->object, created_relation_find(stored->object, view.schema, name),
					 report.columns);
	view.columns = report.columns;
	view.rows = psprintf("SELECT %s, %s FROM %s", derived.note,
						 select_list(report.values, report.columns), from.data);
	view_define(stored->object, &view);
}
