/* Keeps the rows by their keys, and hands keys to the queries that find out more about them. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"

#include "argument/keytype.h"
#include "stored/incremental/measures/extreme_rows.h"
#include "stored/measure_rows.h"

ExtremeRows *
extreme_rows_create(const RefreshPlan *plan, Changes *changes, const HierarchyPair *pair,
					const MeasureDelta *delta)
{
	const Measure *measure = delta->state->shown->measure;
	SqlExpr *id = &plan->stored->shape->shown_id;
	ExtremeRows *rows = palloc(sizeof(ExtremeRows));

	*rows = (ExtremeRows){
		.plan = plan,
		.changes = changes,
		.pair = pair,
		.delta = delta,
		.kind = measure->aggregate == AGGREGATE_MIN ? CELL_MIN : CELL_MAX,
		.places = keymap_create(layout_for_keys(lcons(id, list_copy(measure->groups)), true)),
		.room = changes->limit};
	key_list_init(&rows->probe, rows->places->keys.layout);
	return rows;
}

ExtremeRow *
extreme_row_find(ExtremeRows *rows, const Datum *key, const bool *nulls)
{
	int32 place;

	key_list_clear(&rows->probe);
	key_list_add_values(&rows->probe, key, nulls);
	keymap_lookup(rows->places, &rows->probe, &place);
	return place == NO_KEY ? NULL : list_nth(rows->rows, place);
}

ExtremeRow *
extreme_row_add(ExtremeRows *rows, const Datum *key, const bool *nulls)
{
	const HierarchyPair *pair = rows->pair;
	ExtremeRow *row = palloc0(sizeof(ExtremeRow));

	key_list_clear(&rows->probe);
	key_list_add_values(&rows->probe, key, nulls);
	keymap_intern(rows->places, &rows->probe, &row->place);
	Assert(row->place == list_length(rows->rows));
	row->node =
		node_twin(pair, VERSION_BEFORE, hierarchy_find(pair->versions[VERSION_BEFORE], key[0]));
	rows->rows = lappend(rows->rows, row);
	job_check_memory_often(row->place);
	return row;
}

const RowStore *
extreme_rows_offer(const ExtremeRows *rows, const List *some)
{
	const KeyList *keys = &rows->places->keys;
	int parts = keys->layout->count;
	Datum *values = new_array(Datum, parts + 1);
	bool *nulls = new_zeroed_array(bool, parts + 1);
	RowStore *offered = delta_new_keys(rows->delta, rows->changes);
	ListCell *cell;

	foreach (cell, some)
	{
		const ExtremeRow *row = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, row->place).words, values, nulls);
		values[parts] = Int32GetDatum(row->place);
		rowstore_add(offered, values, nulls);
	}
	changes_offer(rows->changes, offered);
	return offered;
}

void
extreme_rows_read(ExtremeRows *rows, const char *sql, RowHandler handler, void *argument)
{
	if (rows->obstacle != NULL)
		return;
	rows->room -=
		query_read(psprintf("SELECT * FROM (%s) found LIMIT " INT64_FORMAT, sql, rows->room + 1),
				   &rows->changes->inputs, "looking for a lost extreme", handler, argument);
	if (rows->room < 0)
		rows->obstacle = TOO_MANY_CHANGES;
}
