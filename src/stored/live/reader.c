/* Holds a live row to the grants and policies of the table that a refresh would store it in. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "stored/live/reader.h"

/* Rights on columns will do, if they cover those that are asked by and those that are returned. */
static bool
may_select(const StoredHierarchy *stored, Oid table)
{
	List *names = list_make5("node_id", "measure_type", "node_value", "child_value", "total_value");
	ListCell *cell;

	if (pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;
	foreach (cell, list_concat(names, owned_column_names(group_columns(stored, table, false))))
		if (pg_attribute_aclcheck(table, get_attnum(table, lfirst(cell)), GetUserId(),
								  ACL_SELECT) != ACLCHECK_OK)
			return false;
	return true;
}

const RowPolicies *
reader_check_rights(const Selection *selection)
{
	const StoredObject *object = selection->stored->object;
	Oid table;

	if (!OidIsValid(object->owner))
		owner_check_rights(object);
	if (!selection->measure->live)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be owner of hierarchy \"%s\"", object->name),
				errdetail("Measure \"%s\" is not live.", selection->measure->type),
				errhint("To open it to the readers of its table, have role \"%s\" call "
						"hierroll.add_measure again with replace => true, live => true.",
						GetUserNameFromId(object->owner, false)));
	table = measure_table_find(selection->stored, selection->measure);
	if (!may_select(selection->stored, table))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s", get_rel_name(table)),
				errhint("Have its owner run GRANT SELECT ON %s TO %s.", quote_relation(table),
						quote_identifier(GetUserNameFromId(GetUserId(), false))));
	return row_policies_find(table);
}

/* Leaving the outer scope of settings leaves the inner one too. */
SavedRole
reader_enter(const Selection *selection)
{
	SavedRole caller = role_switch(selection->stored->object->owner);

	stored_hierarchy_enter(selection->stored);
	return caller;
}

/* The row is looked up by its own id, which the caller may have spelled otherwise. */
static TableRow
stored_columns(const Selection *selection, const RowPolicies *policies, TableRow row)
{
	Selection own = *selection;
	SavedRole caller = reader_enter(selection);
	TableRow stored;

	own.node_id = row.values[SUMMARY_COLUMN_NODE_ID];
	stored = live_stored_row(&own, policies->relid, policies->columns);
	owner_leave(caller);
	return stored;
}

/*
 * A refresh leaves alone the columns that a user added, so those are as the stored row has them. If
 * there is none yet, we cannot know what they will be, and a policy that needs them hides the row.
 */
bool
reader_may_see(const Selection *selection, const RowPolicies *policies, TableRow row)
{
	List *ours = owned_column_names(measure_table_columns(selection->stored, selection->measure));
	NullableDatum *values;
	TableRow stored = NO_ROW;
	ListCell *cell;

	if (policies == NULL)
		return true;
	values = new_array(NullableDatum, list_length(policies->columns));
	foreach (cell, policies->columns)
	{
		int i = foreach_current_index(cell);
		int place = find_string(ours, lfirst(cell));

		if (place < 0 && stored.values == NULL)
			stored = stored_columns(selection, policies, row);
		if (place >= 0)
			values[i] = (NullableDatum){row.values[place], row.nulls[place]};
		else if (stored.values != NULL)
			values[i] = (NullableDatum){stored.values[i], stored.nulls[i]};
		else
			return false;
	}
	return row_policies_show(policies, values);
}
