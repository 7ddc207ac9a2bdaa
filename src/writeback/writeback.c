/*
 * Reads a writeback's rows, matches them with the target, and writes those that need it.
 *
 * The source is read once into a row store. A join with the target then says which rows are
 * absent, the same or different, and plain INSERT, UPDATE and DELETE get only the rows they must
 * write. Unlike ON CONFLICT this needs no unique index, and neither locks an unchanged row nor
 * spends a sequence number on it. The planner also knows each row count exactly.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rls.h"

#include "pg/memory.h"
#include "pg/progress.h"
#include "pg/quote.h"
#include "pg/rowstore.h"
#include "writeback/key_hashes.h"

struct IncomingRows
{
	MemoryContext context;
	Writeback writeback;
	WriteTarget *target;
	RowStore *rows; /* with the target's columns, the observer's, and the row number */
	Datum *values;
	bool *nulls;
	List *null_patterns; /* of Bitmapset: the sets of key parts that are NULL together */
	KeyHashes *key_hashes;
	bool may_repeat_keys;
	bool matches_several; /* some source row matches several target rows */
	uint8 *matches;		  /* a RowMatch for each row */
	uint64 expected;	  /* how many rows the statement in hand should change */
	uint64 count[ROW_DIFFERENT + 1];
};

static TupleDesc
describe_rows(const IncomingRows *incoming)
{
	const Writeback *writeback = &incoming->writeback;
	TupleDesc source =
		writeback->observer
			? ExecCleanTypeFromTL(query_analyze(writeback->source, writeback->inputs)->targetList)
			: NULL;
	int written = list_length(writeback->columns);
	TupleDesc columns = CreateTemplateTupleDesc((source ? source->natts : written) + 1);

	for (int i = 1; i <= written; i++)
	{
		const WrittenColumn *column = list_nth(incoming->target->columns, i - 1);

		TupleDescInitEntry(columns, i, column->name, column->type, column->typmod, 0);
		TupleDescInitEntryCollation(columns, i, column->collation);
	}
	for (int i = written + 1; i < columns->natts; i++)
		TupleDescInitEntry(columns, i, "?column?", TupleDescAttr(source, i - 1)->atttypid, -1, 0);
	TupleDescInitEntry(columns, columns->natts, ROW_NUMBER_COLUMN, INT8OID, -1, 0);
	return columns;
}

static void
note_null_pattern(IncomingRows *incoming, const bool *nulls)
{
	Bitmapset *pattern = NULL;
	ListCell *cell;
	int part = 0;

	foreach (cell, incoming->target->columns)
	{
		if (!((WrittenColumn *) lfirst(cell))->is_key)
			continue;
		if (nulls[foreach_current_index(cell)])
			pattern = bms_add_member(pattern, part);
		part++;
	}
	if (pattern == NULL)
		return;
	foreach (cell, incoming->null_patterns)
	{
		if (bms_equal(lfirst(cell), pattern))
		{
			bms_free(pattern);
			return;
		}
	}
	incoming->null_patterns = lappend(incoming->null_patterns, pattern);
}

static void
keep_row(TupleTableSlot *row, void *argument)
{
	IncomingRows *incoming = argument;
	int last = incoming->rows->columns->natts - 1;

	Assert(row->tts_nvalid == last);
	memcpy(incoming->values, row->tts_values, last * sizeof(Datum));
	memcpy(incoming->nulls, row->tts_isnull, last * sizeof(bool));
	incoming->values[last] = Int64GetDatum(incoming->count[ROW_ABSENT]++);
	rowstore_add(incoming->rows, incoming->values, incoming->nulls);
	note_null_pattern(incoming, row->tts_isnull);
	if (incoming->key_hashes != NULL)
		key_hashes_add(incoming->key_hashes, row);
}

IncomingRows *
writeback_read(const Writeback *writeback)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "hierroll writeback", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	IncomingRows *incoming = palloc0(sizeof(IncomingRows));
	int width;

	writeback_check_target(writeback->target);
	incoming->context = context;
	incoming->writeback = *writeback;
	incoming->target = describe_write_target(writeback);
	incoming->rows = rowstore_create(INCOMING_ROWS, describe_rows(incoming), 1);
	width = incoming->rows->columns->natts;
	incoming->values = palloc(width * sizeof(Datum));
	incoming->nulls = palloc0(width * sizeof(bool));
	incoming->may_repeat_keys = writeback->key != NIL && writeback->action != WRITE_DELETE;
	if (incoming->may_repeat_keys)
		incoming->key_hashes = key_hashes_begin(incoming->target);
	query_read(source_statement(incoming->target, writeback->source,
								width - 1 - list_length(writeback->columns)),
			   writeback->inputs, writeback->phase, keep_row, incoming);
	if (incoming->key_hashes != NULL)
		incoming->may_repeat_keys = key_hashes_end(incoming->key_hashes);
	MemoryContextSwitchTo(caller);
	return incoming;
}

static uint64
run_over(IncomingRows *incoming, RowStore *rows, const char *sql, RowHandler handler)
{
	QueryInputs inputs = {0};

	if (incoming->writeback.phase != NULL)
		progress_report(incoming->writeback.phase, rowstore_count(incoming->rows));
	rowstore_offer(rows, &inputs);
	return query_write(sql, &inputs, handler, incoming);
}

static void
keep_count(TupleTableSlot *row, void *argument)
{
	((IncomingRows *) argument)->expected = DatumGetInt64(row->tts_values[0]);
}

/* Runs an UPDATE or DELETE. A policy would pass over rows in silence, and leave it half done. */
static uint64
change_rows(IncomingRows *incoming, RowStore *rows, const char *sql, bool deleting)
{
	uint64 written;

	incoming->expected = 0;
	if (check_enable_rls(incoming->writeback.target, InvalidOid, false) == RLS_ENABLED)
		run_over(incoming, rows, count_statement(incoming->target, deleting), keep_count);
	written = run_over(incoming, rows, sql, NULL);
	if (written < incoming->expected)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("could not %s all the rows of %s that need it",
					   deleting ? "delete" : "update", incoming->target->quoted),
				errdetail("Row-level security or a trigger let through %llu of %llu.",
						  (unsigned long long) written, (unsigned long long) incoming->expected),
				errhint("Leave those rows out, or write as a role whose policies allow them."));
	return written;
}

static void
refuse_repeated_key(TupleTableSlot *row, void *argument)
{
	const WriteTarget *target = ((IncomingRows *) argument)->target;
	List *names = NIL;
	ListCell *cell;

	foreach (cell, target->key)
		names = lappend(names, unconstify(char *, ((WrittenColumn *) lfirst(cell))->name));
	ereport(ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
			errmsg("several source rows are for one row of %s", target->quoted),
			errdetail("Key (%s)=(%s) is repeated.", quote_columns(names),
					  TextDatumGetCString(row->tts_values[0])),
			errhint("Filter or aggregate the source so that each key occurs once."));
}

static void
note_match(TupleTableSlot *row, void *argument)
{
	IncomingRows *incoming = argument;
	uint8 *known = &incoming->matches[DatumGetInt64(row->tts_values[0])];
	RowMatch match = DatumGetBool(row->tts_values[1]) ? ROW_DIFFERENT : ROW_SAME;

	Assert(known - incoming->matches < rowstore_count(incoming->rows));

	/* A source row that matches several target rows differs if any of them does. */
	incoming->matches_several |= *known != ROW_ABSENT;
	if (match > *known)
	{
		incoming->count[*known]--;
		incoming->count[match]++;
		*known = match;
	}
}

static void
match_rows(IncomingRows *incoming)
{
	const WriteTarget *target = incoming->target;
	uint64 count = rowstore_count(incoming->rows);

	incoming->matches = new_zeroed_array(uint8, count);
	if (target->key == NIL || count == 0)
		return;
	if (incoming->may_repeat_keys)
		run_over(incoming, incoming->rows, repeated_key_statement(target), refuse_repeated_key);
	run_over(incoming, incoming->rows, match_statement(target), note_match);
}

/* Shows each row to the observer, and copies it to the store for its kind of match, if any. */
static void
deal_rows(IncomingRows *incoming, RowStore **stores)
{
	const Writeback *writeback = &incoming->writeback;
	MemoryContext row_context =
		AllocSetContextCreate(incoming->context, "hierroll row", ALLOCSET_DEFAULT_SIZES);
	TupleTableSlot *row;

	rowstore_rewind(incoming->rows);
	for (uint64 i = 0; (row = rowstore_next(incoming->rows)) != NULL; i++)
	{
		RowMatch match = incoming->matches[i];

		if (stores[match] != NULL)
			rowstore_add_slot(row, stores[match]);
		if (writeback->observer == NULL)
			continue;
		MemoryContextSwitchTo(row_context);
		writeback->observer(row, match, writeback->observer_argument);
		MemoryContextSwitchTo(incoming->context);
		MemoryContextReset(row_context);
	}
}

static void
pass_on_inserted(TupleTableSlot *row, void *argument)
{
	const Writeback *writeback = &((IncomingRows *) argument)->writeback;

	writeback->inserted(row, writeback->observer_argument);
}

static uint64
run_insert(IncomingRows *incoming, RowStore *rows, const Bitmapset *null_parts)
{
	const char *sql = insert_statement(incoming->target, null_parts);

	if (incoming->writeback.inserted == NULL)
		return run_over(incoming, rows, sql, NULL);
	return run_over(incoming, rows,
					psprintf("%s\nRETURNING %s", sql, quote_columns(incoming->writeback.returning)),
					pass_on_inserted);
}

/* Sequences move first, so that the defaults of later rows, and of triggers, do not collide. */
static uint64
insert_rows(IncomingRows *incoming, RowStore *rows)
{
	ListCell *cell;

	foreach (cell, incoming->target->columns)
		if (OidIsValid(((WrittenColumn *) lfirst(cell))->sequence))
			run_over(incoming, rows, advance_sequence_statement(lfirst(cell)), NULL);
	return run_insert(incoming, rows, NULL);
}

static uint64
update_rows(IncomingRows *incoming, RowStore *rows)
{
	ListCell *cell;

	foreach (cell, incoming->target->columns)
	{
		const WrittenColumn *column = lfirst(cell);

		if (OidIsValid(column->sequence) && column->is_updated)
			run_over(incoming, rows, advance_sequence_statement(column), NULL);
	}
	return change_rows(incoming, rows,
					   update_statement(incoming->target, incoming->matches_several), false);
}

static uint64
delete_rows(IncomingRows *incoming)
{
	return change_rows(incoming, incoming->rows, delete_statement(incoming->target), true);
}

/*
 * Deleting, updating and then inserting frees each unique value before it is used again. A table
 * that refers to itself needs the opposite order, so that a row always finds its parent.
 */
static WriteCounts
write_rows(IncomingRows *incoming)
{
	const WriteTarget *target = incoming->target;
	WriteAction action = target->action;
	bool backwards = target->refers_to_itself && target->key != NIL;
	bool wanted[] = {[ROW_ABSENT] = action != WRITE_UPDATE && action != WRITE_DELETE,
					 [ROW_DIFFERENT] = target->updates_rows};
	RowStore *copies[lengthof(wanted)] = {NULL};
	RowStore *rows[lengthof(wanted)] = {NULL};
	WriteCounts counts = {0};
	ListCell *cell;

	if (action == WRITE_OVERWRITE && !backwards)
		counts.deleted = delete_rows(incoming);

	match_rows(incoming);
	Assert(incoming->count[ROW_ABSENT] + incoming->count[ROW_SAME] +
			   incoming->count[ROW_DIFFERENT] ==
		   rowstore_count(incoming->rows));
	for (int match = 0; match < lengthof(wanted); match++)
	{
		if (!wanted[match] || incoming->count[match] == 0)
			continue;
		if (incoming->count[match] < rowstore_count(incoming->rows))
			copies[match] = rowstore_create(INCOMING_ROWS, incoming->rows->columns, 1);
		rows[match] = copies[match] ? copies[match] : incoming->rows;
	}
	if (copies[ROW_ABSENT] || copies[ROW_DIFFERENT] || incoming->writeback.observer)
		deal_rows(incoming, copies);
	counts.unchanged = incoming->count[ROW_SAME];
	counts.unmatched = wanted[ROW_ABSENT] ? 0 : incoming->count[ROW_ABSENT];

	if (rows[ROW_ABSENT] && backwards)
		counts.inserted = insert_rows(incoming, rows[ROW_ABSENT]);
	if (rows[ROW_DIFFERENT])
		counts.updated = update_rows(incoming, rows[ROW_DIFFERENT]);
	if (rows[ROW_ABSENT] && !backwards)
		counts.inserted = insert_rows(incoming, rows[ROW_ABSENT]);
	if (action == WRITE_DELETE || (action == WRITE_OVERWRITE && backwards))
		counts.deleted = delete_rows(incoming);
	if (rows[ROW_ABSENT])
		foreach (cell, incoming->null_patterns)
			counts.inserted += run_insert(incoming, rows[ROW_ABSENT], lfirst(cell));

	for (int match = 0; match < lengthof(copies); match++)
		if (copies[match] != NULL)
			rowstore_end(copies[match]);
	return counts;
}

WriteCounts
writeback_write(IncomingRows *incoming)
{
	MemoryContext caller = MemoryContextSwitchTo(incoming->context);
	WriteCounts counts = write_rows(incoming);

	rowstore_end(incoming->rows);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(incoming->context);
	return counts;
}
