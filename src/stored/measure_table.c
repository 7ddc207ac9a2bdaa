/* Sorts a hierarchy's measures by their tables. */
#include "postgres.h"

#include "stored/measure_table.h"
#include "stored/stored_tables.h"

static bool
has_target(const StoredMeasure *measure)
{
	return measure != NULL && measure->target_name != NULL;
}

TableName
measure_table_name(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	if (has_target(measure))
		return (TableName){measure->target_schema, measure->target_name};
	return (TableName){stored->object->schema_name, stored_relation_name(stored, "summary")};
}

char *
measure_view_name(const StoredHierarchy *stored, const StoredMeasure *measure, const char *suffix)
{
	return has_target(measure) ? psprintf("%s_%s", measure->target_name, suffix)
							   : stored_relation_name(stored, suffix);
}

bool
same_table(const StoredMeasure *a, const StoredMeasure *b)
{
	if (!has_target(a) || !has_target(b))
		return has_target(a) == has_target(b);
	return strcmp(a->target_name, b->target_name) == 0 &&
		   strcmp(a->target_schema, b->target_schema) == 0;
}

List *
measures_in_table(const List *measures, const StoredMeasure *measure)
{
	List *found = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (same_table(lfirst(cell), measure))
			found = lappend(found, lfirst(cell));
	return found;
}

List *
one_for_each_target(const List *measures)
{
	List *firsts = NIL;
	ListCell *cell;

	foreach (cell, measures)
		if (has_target(lfirst(cell)) && measures_in_table(firsts, lfirst(cell)) == NIL)
			firsts = lappend(firsts, lfirst(cell));
	return firsts;
}

List *
measures_beside(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return list_delete_ptr(measures_in_table(stored->measures, measure),
						   stored_measure_find(stored, measure->type, true));
}

bool
measure_table_outlasts(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return !has_target(measure) || measures_beside(stored, measure) != NIL;
}
