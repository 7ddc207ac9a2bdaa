#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type_d.h"
#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "parser/parse_oper.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/advice.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/relation.h"
#include "summary/ddl.h"
#include "summary/group_match.h"
#include "summary/view.h"

typedef struct Table
{
	const char *schema;
	const char *name;
	const char *comment;
	List *columns; /* of TableColumn */
	List *key;	   /* some of those */
	bool grouped;
} Table;

static char *
table_name(const Table *table)
{
	return quote_qualified_identifier(table->schema, table->name);
}

static void
add_key(const Table *table)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, table->key)
		names = lappend(names, (char *) quote_identifier(((TableColumn *) lfirst(cell))->name));

	/* NULL is a group, so a table with groups can have no primary key to be replicated by. */
	run_ddl(table->grouped
				? "ALTER TABLE %s ALTER node_id SET NOT NULL, ALTER measure_type SET NOT NULL, "
				  "ADD UNIQUE NULLS NOT DISTINCT (%s), REPLICA IDENTITY FULL"
				: "ALTER TABLE %s ADD PRIMARY KEY (%s)",
			table_name(table), join_strings(names, ", "));
}

/* Not the unique constraints that a user added. */
static void
drop_key(const Table *table, Oid relid)
{
	List *rows = catalog_rows(
		"SELECT quote_ident(conname) FROM pg_constraint "
		"WHERE conrelid = $1::oid AND starts_with(pg_get_constraintdef(oid), $2)",
		psprintf("%u", relid),
		table->grouped ? "UNIQUE NULLS NOT DISTINCT (node_id, measure_type," : "PRIMARY KEY");
	ListCell *cell;

	foreach (cell, rows)
		run_ddl("ALTER TABLE %s DROP CONSTRAINT %s", table_name(table),
				((char **) lfirst(cell))[0]);
}

static void
create_table(const StoredHierarchy *stored, const Table *table)
{
	List *items = NIL;
	ListCell *cell;

	foreach (cell, table->columns)
	{
		const TableColumn *column = lfirst(cell);

		items =
			lappend(items, psprintf("%s %s", quote_identifier(column->name), column_type(column)));
	}
	run_ddl("CREATE TABLE %s (%s)", table_name(table), join_strings(items, ", "));
	created_relation_add(stored->object, table->schema, table->name);
	add_key(table);
	run_ddl("COMMENT ON TABLE %s IS %s", table_name(table), quote_literal_cstr(table->comment));
	foreach (cell, table->columns)
		comment_on_column(table_name(table), lfirst(cell));
}

static bool
key_changes(const Table *table, const List *old)
{
	ListCell *cell;

	foreach (cell, table->key)
		if (!columns_alike(lfirst(cell), column_named(old, ((TableColumn *) lfirst(cell))->name)))
			return true;
	return table->grouped && list_length(old) != list_length(table->columns);
}

/* Columns that a user added are left alone. So are the rows, unless the key changes. */
static void
alter_table(const StoredHierarchy *stored, const Table *table, Oid relid)
{
	const char *name = table_name(table);
	List *old = created_columns(stored, relid);
	bool new_key = key_changes(table, old);
	ListCell *cell;
	Advice advice;

	advice_begin(&advice, ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
				 "Drop those objects first, and create them again afterwards.");
	if (new_key)
	{
		drop_key(table, relid);
		run_ddl("TRUNCATE ONLY %s", name);
	}
	foreach (cell, old)
	{
		const TableColumn *column = lfirst(cell);

		if (column_named(table->columns, column->name) == NULL)
			run_ddl("ALTER TABLE %s DROP COLUMN %s", name, quote_identifier(column->name));
	}
	foreach (cell, table->columns)
	{
		const TableColumn *column = lfirst(cell);
		const TableColumn *before = column_named(old, column->name);

		if (before == NULL)
		{
			run_ddl("ALTER TABLE %s ADD COLUMN %s %s", name, quote_identifier(column->name),
					column_type(column));
			comment_on_column(name, column);
		}
		else if (!columns_alike(before, column))
			run_ddl("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING NULL", name,
					quote_identifier(column->name), column_type(column));
	}
	if (new_key)
		add_key(table);
	advice_end(&advice);
}

static void
define_table(const StoredHierarchy *stored, const Table *table)
{
	Oid relid = created_relation_find(stored->object, table->schema, table->name);
	ListCell *cell;

	if (OidIsValid(relid))
		alter_table(stored, table, relid);
	else
		create_table(stored, table);

	catalog_rows("DELETE FROM hierroll.created_column "
				 "WHERE object_id = $1::int AND schema_name = $2 AND relation_name = $3",
				 stored->object->id_text, table->schema, table->name);
	foreach (cell, table->columns)
		catalog_rows("INSERT INTO hierroll.created_column VALUES ($1::int, $2, $3, $4::int, $5)",
					 stored->object->id_text, table->schema, table->name,
					 psprintf("%d", foreach_current_index(cell)),
					 ((TableColumn *) lfirst(cell))->name);
}

static Table
node_table(const StoredHierarchy *stored)
{
	List *columns = node_table_columns(stored);

	return (Table){.schema = stored->object->schema_name,
				   .name = stored_relation_name(stored, "node"),
				   .comment = "one row for each node of the hierarchy; filled by hierroll.refresh",
				   .columns = columns,
				   .key = list_make1(linitial(columns))};
}

static Table
measure_table(const char *schema, const char *name, List *columns)
{
	List *groups = list_copy_tail(columns, SUMMARY_COLUMN_FIRST_GROUP);

	return (Table){
		.schema = schema,
		.name = name,
		.comment =
			groups ? "the values of each node and group that has facts; filled by hierroll.refresh"
				   : "the values of each node and measure; filled by hierroll.refresh",
		.columns = columns,
		.key = list_concat(list_make2(linitial(columns), lsecond(columns)), groups),
		.grouped = groups != NIL};
}

/* The type's own "=", which may lie outside pg_catalog. */
static char *
equality_operator(Oid type)
{
	Oid equality;
	HeapTuple tuple;
	Form_pg_operator form;
	char *name;

	get_sort_group_operators(type, false, true, false, NULL, &equality, NULL, NULL);
	tuple = SearchSysCache1(OPEROID, ObjectIdGetDatum(equality));
	form = (Form_pg_operator) GETSTRUCT(tuple);
	name = psprintf("OPERATOR(%s.%s)", quote_identifier(get_namespace_name(form->oprnamespace)),
					NameStr(form->oprname));
	ReleaseSysCache(tuple);
	return name;
}

static TableColumn *
view_column(const TableColumn *like, const char *name, const char *comment)
{
	TableColumn *column = palloc(sizeof(TableColumn));

	*column = (TableColumn){name, like->type, like->collation, comment};
	return column;
}

/*
 * The join says one thing twice, so that either end can be reached from the other by an index. A
 * UNION with the pairs at distance 0 would keep the planner from doing so when the view is joined.
 */
static void
define_ancestry_view(const StoredHierarchy *stored, const Table *nodes)
{
	const TableColumn *id = linitial(nodes->columns);
	View view = {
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
						 "FROM %1$s a JOIN %1$s d "
						 "ON (d.ancestors @> ARRAY[a.node_id] OR d.node_id %2$s a.node_id) "
						 "AND a.node_id %2$s ANY (array_append(d.ancestors, d.node_id)) "
						 "WHERE d.ancestors IS NOT NULL",
						 table_name(nodes), equality_operator(id->type))};

	view_define(stored->object, &view);
}

/*
 * The total of the same measure and group at the node that n.`link` names. Without groups that is
 * a join, which is added to `from`. With them a join might pair each of a node's groups with all of
 * the other node's, so it is a look-up. Neither costs anything unless the share is selected.
 */
static char *
total_at(const Table *values, const char *link, StringInfo from)
{
	const TableColumn *id = linitial(values->columns);
	List *groups = list_copy_tail(values->columns, SUMMARY_COLUMN_FIRST_GROUP);
	const char *alias = groups ? "stored" : psprintf("at_%s", link);
	const char *same = psprintf("%1$s.node_id %2$s n.%3$s AND %1$s.measure_type = s.measure_type",
								alias, equality_operator(id->type), link);
	List *own_groups = NIL;
	ListCell *cell;

	if (groups == NIL)
	{
		appendStringInfo(from, " LEFT JOIN %s %s ON %s", table_name(values), alias, same);
		return psprintf("%s.total_value", alias);
	}
	foreach (cell, groups)
		own_groups = lappend(
			own_groups, psprintf("s.%s", quote_identifier(((TableColumn *) lfirst(cell))->name)));
	return psprintf("(%s)",
					group_match_query(psprintf("SELECT stored.total_value FROM %s stored WHERE %s",
											   table_name(values), same),
									  groups, own_groups));
}

static char *
report_query(const Table *nodes, const Table *values, const List *items)
{
	const TableColumn *id = linitial(nodes->columns);
	StringInfoData from;
	const char *parent;
	const char *root;

	initStringInfo(&from);
	appendStringInfo(&from, "%s n JOIN %s s ON s.node_id %s n.node_id", table_name(nodes),
					 table_name(values), equality_operator(id->type));
	parent = total_at(values, "parent_id", &from);
	root = total_at(values, "root_id", &from);
	return psprintf("SELECT %s, s.total_value / NULLIF(%s, 0) AS share_of_parent, "
					"s.total_value / NULLIF(%s, 0) AS share_of_root FROM %s",
					join_strings(items, ", "), parent, root, from.data);
}

/* For a node column that has the name of a group, such as "status". */
static char *
prefixed_name(const TableColumn *column, const List *taken)
{
	char *name = makeObjectName("node", column->name, NULL);

	for (int number = 2; column_named(taken, name) != NULL; number++)
		name = makeObjectName("node", column->name, psprintf("%d", number));
	return name;
}

static void
define_report_view(const StoredHierarchy *stored, const Table *nodes, const Table *values,
				   const char *name)
{
	List *measures = list_copy_tail(values->columns, SUMMARY_COLUMN_TYPE);
	List *later = list_concat_copy(measures, share_columns());
	View view = {.schema = values->schema,
				 .name = name,
				 .comment = "each node with its values; never add total_value up over nodes"};
	List *items = NIL;
	ListCell *cell;

	foreach (cell, nodes->columns)
	{
		const TableColumn *column = lfirst(cell);
		const char *shown = column_named(later, column->name)
								? prefixed_name(column, list_concat_copy(nodes->columns, later))
								: column->name;

		if (foreach_current_index(cell) == NODE_COLUMN_DISTANCES)
			continue;
		view.columns = lappend(view.columns, view_column(column, shown, column->comment));
		items = lappend(
			items, psprintf("n.%s AS %s", quote_identifier(column->name), quote_identifier(shown)));
	}
	foreach (cell, measures)
		items = lappend(items,
						psprintf("s.%s", quote_identifier(((TableColumn *) lfirst(cell))->name)));
	view.columns = list_concat(view.columns, later);
	view.rows = report_query(nodes, values, items);
	view_define(stored->object, &view);
}

static char *
target_view_name(const StoredMeasure *measure)
{
	return psprintf("%s_report", measure->target_name);
}

static SavedRole
fix_search_path(void)
{
	SavedRole saved = role_save();

	set_until_restore("search_path", "pg_catalog, pg_temp");
	return saved;
}

static void
define_target(const StoredHierarchy *stored, const StoredMeasure *measure, List *columns)
{
	Table nodes = node_table(stored);
	Table target = measure_table(measure->target_schema, measure->target_name, columns);

	define_table(stored, &target);
	define_report_view(stored, &nodes, &target, target_view_name(measure));
}

void
ddl_define_target(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	SavedRole saved = fix_search_path();

	node_table_find(stored);
	view_detach(stored->object, measure->target_schema, target_view_name(measure));
	define_target(stored, measure, measure_table_columns(stored, measure));
	role_restore(saved);
}

/* Gives a target the hierarchy's new id type and node columns. Its groups stay as they are. */
static void
adapt_target(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	Oid relid = created_relation_find(stored->object, measure->target_schema, measure->target_name);

	if (OidIsValid(relid))
		define_target(
			stored, measure,
			list_concat(measure_table_columns(stored, NULL), group_columns(stored, relid, true)));
	else /* Detached, it would show a row of NULLs. */
		created_relation_drop(stored->object, measure->target_schema, target_view_name(measure));
}

void
ddl_define_hierarchy(const StoredHierarchy *stored)
{
	SavedRole saved = fix_search_path();
	const char *schema = stored->object->schema_name;
	Table nodes = node_table(stored);
	Table summary = measure_table(schema, stored_relation_name(stored, "summary"),
								  measure_table_columns(stored, NULL));
	List *grouped = NIL;
	ListCell *cell;

	view_detach(stored->object, schema, stored_relation_name(stored, "report"));
	view_detach(stored->object, schema, stored_relation_name(stored, "ancestry"));
	foreach (cell, stored->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		if (measure->target_name == NULL)
			continue;
		view_detach(stored->object, measure->target_schema, target_view_name(measure));
		grouped = lappend(grouped, measure);
	}

	define_table(stored, &nodes);
	define_table(stored, &summary);
	define_ancestry_view(stored, &nodes);
	define_report_view(stored, &nodes, &summary, stored_relation_name(stored, "report"));
	foreach (cell, grouped)
		adapt_target(stored, lfirst(cell));
	role_restore(saved);
}

void
ddl_remove_measure(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	Oid summary;

	if (measure->target_name != NULL)
	{
		created_relation_drop(stored->object, measure->target_schema, target_view_name(measure));
		created_relation_drop(stored->object, measure->target_schema, measure->target_name);
		return;
	}
	summary = created_relation_find(stored->object, stored->object->schema_name,
									stored_relation_name(stored, "summary"));
	if (OidIsValid(summary))
		run_ddl("DELETE FROM %s WHERE measure_type OPERATOR(pg_catalog.=) %s",
				quote_relation(summary), quote_literal_cstr(measure->type));
}
