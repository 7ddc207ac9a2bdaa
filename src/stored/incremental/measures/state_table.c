/*
 * Names, finds, creates and drops state tables. One whose columns are not those expected is made
 * anew by track_changes. The format of its rows is that of the baseline that was written with them.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"

#include "registry/created_relation.h"
#include "registry/owned_table.h"
#include "stored/group_match.h"
#include "stored/incremental/measures/state_table.h"

/* Users have seen this suffix since version 0.1.0. */
#define STATE_TABLE_SUFFIX "tally"

static char *
schema_of(Oid relid)
{
	return get_namespace_name(get_rel_namespace(relid));
}

char *
state_table_name(const StoredTable *table)
{
	return makeObjectName(get_rel_name(table->relid), NULL, STATE_TABLE_SUFFIX);
}

Oid
state_table_namesake(const StoredTable *table)
{
	return get_relname_relid(state_table_name(table), get_rel_namespace(table->relid));
}

Oid
state_table_find(const StoredTable *table)
{
	Oid relid = RangeVarGetRelid(makeRangeVar(schema_of(table->relid), state_table_name(table), -1),
								 AccessShareLock, true);
	const List *present = OidIsValid(relid) ? present_columns(relid) : NIL;
	ListCell *cell;

	if (list_length(present) != list_length(table->columns))
		return InvalidOid;
	foreach (cell, table->columns)
		if (!column_fits(lfirst(cell), column_named(present, ((OwnedColumn *) lfirst(cell))->name)))
			return InvalidOid;
	return relid;
}

Oid
state_table_create(const StoredObject *object, const StoredTable *table)
{
	OwnedTable state = {.schema = schema_of(table->relid),
						.name = state_table_name(table),
						.comment = "running sums and counts for incremental refresh",
						.key_kind = OWNED_KEY_INDEX,
						.drops_users_columns = true};
	Oid relid;
	ListCell *cell;

	if (OidIsValid(created_relation_find(object, state.schema, state.name)))
		created_relation_drop(object, state.schema, state.name);
	foreach (cell, table->columns)
	{
		const OwnedColumn *like = lfirst(cell);
		OwnedColumn *column = owned_column(like->name, like->type, like->collation, NULL);
		int position = foreach_current_index(cell);

		state.columns = lappend(state.columns, column);
		if (position <= SUMMARY_COLUMN_TYPE || position >= SUMMARY_COLUMN_FIRST_GROUP)
			state.key = lappend(state.key, column);
	}
	relid = owned_table_define(object, &state);
	group_index_create(relid, list_copy_tail(state.columns, SUMMARY_COLUMN_FIRST_GROUP));
	return relid;
}

void
state_table_drop(const StoredObject *object, Oid relid)
{
	created_relation_drop(object, schema_of(relid), get_rel_name(relid));
}
