/*
 * Chooses one search_path for a hierarchy's new arguments and its kept measures.
 *
 * An expression's meaning is its analyzed tree, which holds the functions, operators, types and
 * tables that its names were found to be. So each candidate is tried, and the trees are compared.
 */
#include "postgres.h"

#include "pg/attempt.h"
#include "pg/strings.h"
#include "registry/object_settings.h"
#include "stored/check.h"
#include "stored/replace_path.h"
#include "stored/sources.h"

typedef struct Reading
{
	StoredHierarchy stored; /* a copy, without its measures */
	const StoredMeasure *measure;
	const List *path;
	List *trees;
} Reading;

/* Returns the first path, and then what the second adds to it. */
static List *
paths_joined(const List *first, const List *second)
{
	List *path = list_copy(first);
	ListCell *cell;

	foreach (cell, second)
		path = append_unique_string(path, lfirst(cell));
	return path;
}

static void
read_expressions(void *argument)
{
	Reading *reading = argument;
	GucScope scope = guc_scope_begin();
	StoredMeasure measure;
	List *expressions;
	ListCell *cell;

	guc_set("search_path", path_setting(reading->path));
	if (reading->measure == NULL)
	{
		stored_hierarchy_check_new(&reading->stored);
		expressions =
			list_concat(node_expressions(&reading->stored), edge_expressions(&reading->stored));
	}
	else
	{
		measure = *reading->measure;
		stored_measure_check(&reading->stored, &measure);
		expressions = fact_expressions(measure.measure);
		foreach (cell, measure.measure->link_to)
			expressions = list_concat(expressions, lfirst(cell));
		if (measure.measure->weight != NULL)
			expressions = lappend(expressions, measure.measure->weight);
	}
	foreach (cell, expressions)
		reading->trees = lappend(reading->trees, expression_tree(lfirst(cell)));
	guc_scope_end(scope);
}

/* That of a measure, or for NULL that of the hierarchy's own arguments. NIL if they fail. */
static List *
meaning(const StoredHierarchy *stored, const StoredMeasure *measure, const List *path)
{
	Reading reading = {*stored, measure, path};

	reading.stored.measures = NIL;
	return attempt(read_expressions, &reading) == NULL ? reading.trees : NIL;
}

static List *
path_for_replace(const StoredHierarchy *stored, const List *callers, bool same_arguments)
{
	List *old = settings_path(stored->object->settings);
	List *callers_first = paths_joined(callers, old);
	List *old_first = paths_joined(old, callers);
	List *wanted;
	ListCell *cell;

	if (strings_equal(callers_first, old))
		return old;
	wanted = meaning(stored, NULL, callers_first);
	if (same_arguments && equal(wanted, meaning(stored, NULL, old)))
		return old;

	/* The body of a function that is new to us may need the caller's schemas when it runs. */
	if (equal(wanted, meaning(stored, NULL, old_first)))
		callers_first = old_first;
	foreach (cell, stored->measures)
	{
		const StoredMeasure *measure = lfirst(cell);
		List *before = meaning(stored, measure, old);

		if (before == NIL || equal(before, meaning(stored, measure, callers_first)))
			continue;
		if (equal(wanted, meaning(stored, NULL, old)))
			return old;
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_FUNCTION),
				errmsg("this session's search_path would change the meaning of measure \"%s\"",
					   measure->type),
				errdetail("Hierarchy \"%s\" works under the path %s, where a name in the new "
						  "arguments means something else.",
						  stored->object->name, path_setting(old)),
				errhint("Write the names in the arguments with their schemas, or pass "
						"new_settings => true to read the measures as this session would."));
	}
	return callers_first;
}

HierarchyChange
save_under_kept_settings(StoredHierarchy *stored, StoredObject *object, const List *callers_path)
{
	List *old = settings_path(object->settings);
	HierarchyChange change;
	List *path;

	guc_set("search_path", path_setting(paths_joined(callers_path, old)));
	stored_hierarchy_check_new(stored);
	change = stored_hierarchy_save(stored);
	path = path_for_replace(stored, callers_path, change == HIERARCHY_SAME);
	guc_set("search_path", path_setting(path));

	/* Unless the path has only grown at its end, the same text may name other things. */
	if (!strings_equal(path, old) &&
		(change == HIERARCHY_SAME || !strings_equal(path, paths_joined(old, callers_path))))
		change = HIERARCHY_NEW_SHAPE;
	settings_store(object, settings_with_path(object->settings, path));
	return change;
}
