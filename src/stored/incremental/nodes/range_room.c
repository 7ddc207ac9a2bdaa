/* Reads and renumbers the node table by its index on branch_start. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/deferred.h"
#include "pg/guc.h"
#include "pg/quote.h"
#include "registry/give_way.h"
#include "stored/branch_range.h"
#include "stored/incremental/nodes/range_room.h"

/* A range is spread anew only if that leaves gaps which last. */
#define NARROWEST_NEW_GAP (1 << 20)

/* Returns the quoted name of a column that gives way, or NULL if the table lacks it. */
static const char *
column_sql(const RefreshPlan *plan, const char *name)
{
	const List *columns = plan->node_table->columns;
	int position = position_standing_for(columns, name);

	return position < 0 ? NULL
						: quote_identifier(((OwnedColumn *) list_nth(columns, position))->name);
}

/* No statistics tell how many rows a range has. */
static GucScope
require_indexes(void)
{
	GucScope settings = guc_scope_begin();

	prefer_index_lookups();
	guc_set("enable_seqscan", "off");
	return settings;
}

static void
add_numbers_param(QueryInputs *inputs, const int64 *numbers, int count)
{
	Datum *values = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		values[i] = Int64GetDatum(numbers[i]);
	query_add_param(inputs, INT8ARRAYOID,
					PointerGetDatum(construct_array(values, count, INT8OID, sizeof(int64),
													FLOAT8PASSBYVAL, TYPALIGN_DOUBLE)),
					false);
}

static void
keep_last_number(TupleTableSlot *row, void *lows)
{
	((int64 *) lows)[DatumGetInt64(row->tts_values[0]) - 1] = DatumGetInt64(row->tts_values[1]);
}

/* The last number is the end of the node that starts last, or of one of that node's ancestors. */
void
last_numbers_between(const RefreshPlan *plan, int64 *lows, const int64 *highs, int count)
{
	GucScope settings = require_indexes();
	Oid id_type = ((OwnedColumn *) linitial(plan->node_table->columns))->type;
	QueryInputs inputs = {0};

	add_numbers_param(&inputs, lows, count);
	add_numbers_param(&inputs, highs, count);
	query_read(
		psprintf(
			"SELECT r.place, pg_catalog.max(above.%3$s) FROM ROWS FROM (pg_catalog.unnest($1), pg_catalog.unnest($2)) WITH ORDINALITY r (low, high, place), "
			"LATERAL (SELECT pg_catalog.array_append(ancestors, node_id) AS ids FROM ONLY %1$s n "
			"WHERE n.%2$s OPERATOR(pg_catalog.>) r.low AND n.%2$s OPERATOR(pg_catalog.<) r.high ORDER BY n.%2$s DESC LIMIT 1) latest, "
			"pg_catalog.unnest(latest.ids) chain (id), "
			"LATERAL (SELECT n.%2$s, n.%3$s FROM ONLY %1$s n WHERE %4$s OFFSET 0) above "
			"WHERE above.%2$s OPERATOR(pg_catalog.>) r.low GROUP BY r.place",
			quote_relation(plan->node_table->relid), column_sql(plan, BRANCH_START_COLUMN),
			column_sql(plan, BRANCH_END_COLUMN), quote_equality("n.node_id", "chain.id", id_type)),
		&inputs, NULL, keep_last_number, lows);
	guc_scope_end(settings);
}

static char *
rows_in_range_sql(const RefreshPlan *plan, NumberRange range)
{
	const char *start = column_sql(plan, BRANCH_START_COLUMN);

	return psprintf("FROM ONLY %s n WHERE n.%s OPERATOR(pg_catalog.>) " INT64_FORMAT
					" AND n.%s OPERATOR(pg_catalog.<) " INT64_FORMAT,
					quote_relation(plan->node_table->relid), start, range.low, start, range.high);
}

/* The numbers after the gap come `hole` steps later. */
static int64
spread_range(const RefreshPlan *plan, const FullGap *gap, NumberRange range, int64 step, int64 hole)
{
	const char *start = column_sql(plan, BRANCH_START_COLUMN);
	const char *end = column_sql(plan, BRANCH_END_COLUMN);
	const char *sort_order = column_sql(plan, SORT_ORDER_COLUMN);
	const char *numbers = psprintf(
		"SELECT place, " INT64_FORMAT " OPERATOR(pg_catalog.+) (" INT64_FORMAT
		" OPERATOR(pg_catalog.*) "
		"(pg_catalog.row_number() OVER (ORDER BY number) OPERATOR(pg_catalog.+) "
		"CASE WHEN number OPERATOR(pg_catalog.>) " INT64_FORMAT " THEN " INT64_FORMAT
		" ELSE 0 END)) AS number "
		"FROM (SELECT n.ctid AS place, pg_catalog.unnest(ARRAY[n.%s, n.%s]) AS number %s) stored",
		range.low, step, gap->after, hole, start, end, rows_in_range_sql(plan, range));

	return write_deferrable(
		plan->node_table->relid, CMD_UPDATE,
		psprintf(
			"UPDATE ONLY %s n SET %s = spread.first, %s = spread.last%s FROM (SELECT place, "
			"pg_catalog.min(number) AS first, pg_catalog.max(number) AS last FROM (%s) numbers GROUP BY place) spread "
			"WHERE n.ctid OPERATOR(pg_catalog.=) spread.place",
			quote_relation(plan->node_table->relid), start, end,
			sort_order ? psprintf(", %s = spread.first", sort_order) : "", numbers),
		NULL);
}

/* A gap that has filled up is likely to again, so it gets half of all the room. */
int64
gap_widen(const RefreshPlan *plan, const FullGap *gap, int64 limit)
{
	GucScope settings = require_indexes();
	int64 written = -1;

	for (int i = 0; i < gap->around_count && written < 0; i++)
	{
		NumberRange range = gap->around[i];
		int64 rows = query_count(
			psprintf("SELECT %s LIMIT " INT64_FORMAT, rows_in_range_sql(plan, range), limit + 1),
			NULL);
		int64 hole = 2 * rows + gap->places;
		int64 step = (range.high - range.low) / (2 * rows + hole + 1);

		if (rows > limit)
			break;
		if (step >= NARROWEST_NEW_GAP)
			written = spread_range(plan, gap, range, Min(step, WIDEST_BRANCH_GAP), hole);
	}
	guc_scope_end(settings);
	return written;
}
