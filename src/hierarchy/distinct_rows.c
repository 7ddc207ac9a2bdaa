/* Packs each row into one key, and looks those up in batches. Rows are compared by their bytes. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "argument/keytype.h"
#include "argument/local_copy.h"
#include "forest/keymap.h"
#include "hierarchy/distinct_rows.h"
#include "pg/parallel_scan.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "pg/strings.h"

#define ROW_BATCH 512

/* Wide rows end a batch early. */
#define BATCH_WORDS 65536

/* The leader looks up the workers' distinct rows again, which pays only if most rows repeat. */
#define MIN_PARALLEL_REPEATS 4

typedef struct DistinctRows
{
	int compared; /* the items of the select list that tell rows apart */
	KeyMap *seen;
	KeyList batch;

	const SiblingOrder *order;
	KeyList order_batch;
	uint64 **first_values; /* of order_by, for each distinct row */
	Size first_capacity;
} DistinctRows;

static void
keep_first_values(DistinctRows *rows, const int32 *numbers, int32 known)
{
	reserve_array(rows->first_values, rows->first_capacity, rows->seen->keys.count);
	for (Size i = 0; i < rows->order_batch.count; i++)
	{
		Key values = key_at(&rows->order_batch, i);
		uint64 **first = &rows->first_values[numbers[i]];

		if (numbers[i] == known)
			known++;
		else if (sibling_order_precedes(rows->order, values.words, *first))
			pfree(*first);
		else
			continue;
		*first = memcpy(palloc(values.length * sizeof(uint64)), values.words,
						values.length * sizeof(uint64));
	}
	key_list_clear(&rows->order_batch);
	job_check_memory(CurrentMemoryContext, 0);
}

static void
flush_rows(DistinctRows *rows)
{
	int32 known = rows->seen->keys.count;
	int32 numbers[ROW_BATCH];

	keymap_intern(rows->seen, &rows->batch, numbers);
	key_list_clear(&rows->batch);
	if (rows->order != NULL)
		keep_first_values(rows, numbers, known);
}

static void
take_values(void *state, const Datum *values, const bool *nulls)
{
	DistinctRows *rows = state;

	key_list_add_image(&rows->batch, values, nulls);
	if (rows->order != NULL)
		key_list_add_image(&rows->order_batch, values + rows->compared, nulls + rows->compared);
	if (rows->batch.count == ROW_BATCH || rows->batch.image_words > BATCH_WORDS)
		flush_rows(rows);
}

static void
take_rows(void *state, const RowBatch *rows)
{
	for (int row = 0; row < rows->count; row++)
		take_values(state, batch_values(rows, row), batch_nulls(rows, row));
}

static void
begin_rows(DistinctRows *rows, const KeyLayout *layout)
{
	key_list_init(&rows->batch, layout);
	rows->seen = keymap_create(layout);
}

static void
send_layout(void *state, Spool *spool)
{
	value_layout_send(((DistinctRows *) state)->batch.layout, spool);
}

static void *
receive_layout(Spool *spool)
{
	DistinctRows *rows = palloc0(sizeof(DistinctRows));

	begin_rows(rows, value_layout_receive(spool));
	return rows;
}

static void
send_rows(void *state, Spool *spool)
{
	DistinctRows *rows = state;

	flush_rows(rows);
	key_list_send(&rows->seen->keys, spool);
}

static void
merge_rows(void *state, Spool *spool)
{
	DistinctRows *rows = state;
	KeyList theirs = key_list_receive(rows->batch.layout, spool);
	int32 *numbers;

	if (theirs.count == 0)
		return;
	numbers = new_array(int32, theirs.count);
	keymap_intern(rows->seen, &theirs, numbers);
	key_list_free(&theirs);
	pfree(numbers);
}

extern PGDLLEXPORT const ScanWork hierroll_distinct_work;
const ScanWork hierroll_distinct_work = {
	"hierroll_distinct_work", "reading nodes", take_rows, send_layout,
	receive_layout,			  send_rows,	   merge_rows};

/* Any type has a text, which the planner can count the distinct values of. */
static bool
seem_to_repeat(const List *select, const char *from, const QueryInputs *inputs)
{
	const PlannedStmt *all =
		query_plan(psprintf("SELECT %s FROM %s", expression_list_sql(select), from), inputs);
	List *texts = NIL;
	const char *distinct;
	ListCell *cell;

	check_snapshot_covers(all->relationOids);
	foreach (cell, select)
		texts = lappend(texts,
						quote_cast(((SqlExpr *) lfirst(cell))->sql, TEXTOID, -1, C_COLLATION_OID));
	distinct = psprintf("SELECT DISTINCT %s FROM %s", join_strings(texts, ", "), from);
	return query_plan(distinct, inputs)->planTree->plan_rows * MIN_PARALLEL_REPEATS <=
		   all->planTree->plan_rows;
}

static bool
read_in_parallel(DistinctRows *rows, const List *select, const Scope *scope, const SqlExpr *filter)
{
	const char *columns = expression_list_sql(select);
	const char *from = psprintf("%s%s", scope->from, where_clause(filter));
	const ParallelScan *scan;

	if (rows->order != NULL || !parallel_scan_is_possible(list_length(select)) ||
		needs_local_copy(scope, columns, where_clause(filter)))
		return false;
	scan = parallel_scan_plan(columns, expression_list_types(select), from, scope->inputs);
	return scan != NULL && seem_to_repeat(select, from, scope->inputs) &&
		   parallel_scan_run(scan, &hierroll_distinct_work, rows);
}

static void
fill_table(KeyTable *table, const DistinctRows *rows)
{
	const KeyList *keys = &rows->seen->keys;
	Datum *values = new_array(Datum, list_length(table->select));
	bool *nulls = new_array(bool, list_length(table->select));

	for (Size i = 0; i < keys->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		key_decode(keys->layout, key_at(keys, i).words, values, nulls);
		if (rows->order != NULL)
			key_decode(rows->order_batch.layout, rows->first_values[i], values + rows->compared,
					   nulls + rows->compared);
		key_table_add_row(table, values, nulls);
	}
}

void
key_table_read_distinct(KeyTable *table, const Scope *scope, const SqlExpr *filter,
						const SiblingOrder *order)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "hierroll distinct rows",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	DistinctRows rows = {list_length(table->select), .order = order};

	if (order != NULL)
	{
		Assert(sibling_order_column(order) == llast(table->columns));
		rows.compared = sibling_order_column(order)->position;
		key_list_init(&rows.order_batch, sibling_order_column(order)->keys.layout);
	}
	begin_rows(&rows, layout_for_values(list_truncate(list_copy(table->select), rows.compared)));
	if (!read_in_parallel(&rows, table->select, scope, filter))
		key_table_scan(table, scope, filter, take_rows, &rows);
	flush_rows(&rows);
	keymap_drop_table(rows.seen);
	fill_table(table, &rows);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}
