#include "postgres.h"

#include "stored/check.h"
#include "stored/node_rows.h"
#include "stored/refresh_plan.h"
#include "stored/sources.h"

Difference *
contents_measure_table(Contents *contents, Oid relid, List *columns)
{
	ListCell *cell;

	foreach (cell, contents->tables)
		if (((Difference *) lfirst(cell))->relid == relid)
			return lfirst(cell);
	contents->tables =
		lappend(contents->tables, difference_create(relid, columns, SUMMARY_COLUMN_FIRST_GROUP));
	return llast(contents->tables);
}

static Difference *
open_measure_table(Contents *contents, const StoredMeasure *measure)
{
	return contents_measure_table(contents, measure_table_find(contents->stored, measure),
								  measure_table_columns(contents->stored, measure));
}

Contents *
contents_open(StoredHierarchy *stored, StoredMeasure *only)
{
	Contents *contents = palloc0(sizeof(Contents));
	List *node_columns;
	ListCell *cell;

	stored_hierarchy_check(stored);
	node_columns = node_table_columns(stored);
	contents->stored = stored;
	contents->measures = only ? list_make1(only) : stored->measures;
	contents->node_table =
		difference_create(node_table_find(stored), node_columns, list_length(node_columns));
	contents->tables = list_make1(contents->node_table);
	if (only == NULL)
		open_measure_table(contents, NULL);
	foreach (cell, contents->measures)
	{
		StoredMeasure *measure = lfirst(cell);

		stored_measure_check(stored, measure);
		contents->series = lappend(
			contents->series, series_create(measure->measure, open_measure_table(contents, measure),
											measure->type, measure->unit));
	}
	contents->sources = sources_lock(stored);
	return contents;
}

Hierarchy *
contents_compare(const Contents *contents)
{
	const StoredHierarchy *stored = contents->stored;
	List *measures = NIL;
	List *rollups;
	Hierarchy *hierarchy;
	ListCell *cell;

	foreach (cell, contents->series)
		measures = lappend(measures, ((Series *) lfirst(cell))->measure);
	hierarchy = hierarchy_read(stored->shape, measures, node_rows_details(stored));
	hierarchy_check_depth(hierarchy);
	rollups = rollup_measures(hierarchy, measures);
	foreach (cell, contents->series)
		((Series *) lfirst(cell))->rollup = list_nth(rollups, foreach_current_index(cell));

	node_rows_compare(stored, hierarchy, contents->node_table);
	for_each_from (cell, contents->tables, 1)
		measure_rows_compare(hierarchy, lfirst(cell), contents->series,
							 contents->measures == stored->measures);
	return hierarchy;
}

void
contents_close(const Contents *contents)
{
	ListCell *cell;

	foreach (cell, contents->tables)
		difference_end(lfirst(cell));
}
