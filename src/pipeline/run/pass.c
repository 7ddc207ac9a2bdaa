/*
 * Writes one executable's rows to its target, with each reference looked up as the target now is.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/old_rows.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/run/pass.h"

/* One writeback of an executable's rows. */
typedef struct Pass
{
	Outcome *outcome;
	RowStore *store;
	WriteAction action;
	List *key; /* the fields that find the target's rows; NIL if all are new */
	List *fields;
	List *emptied;		  /* further fields, set to NULL */
	List *references;	  /* whose parents are checked */
	bool is_filling;	  /* it fills in postponed references */
	RowStore *source_ids; /* if the new rows are to be remembered: theirs, in order */
	RowStore *pairs;	  /* and each of those with the id that the target gave */
} Pass;

static void
note_missing_parent(const Pass *pass, const Reference *reference, int64 row, Datum origin)
{
	Outcome *outcome = pass->outcome;

	if (reference->is_postponed && !pass->is_filling)
		outcome->has_pending = outcome->is_pending[row] = true;
	else if (reference->may_be_null)
		outcome->unresolved++;
	else
		ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
				errmsg("a row of \"%s\" has no parent in %s", outcome->rows->executable->name,
					   quote_relation(reference->key->parent)),
				errdetail("Source reference (%s)=(%s) leads to a row that is neither taken nor in "
						  "the target.",
						  quote_columns(reference->key->columns), TextDatumGetCString(origin)),
				errhint("Take the parent too, or leave the row out, as cascade_criteria would."));
}

/*
 * Sees each row before it is written. After the written columns, the row has its number and a
 * column for each reference, which holds the reference's text if the parent is missing.
 */
static void
observe_row(TupleTableSlot *row, RowMatch match, void *argument)
{
	const Pass *pass = argument;
	Outcome *outcome = pass->outcome;
	int first = list_length(pass->fields) + 1;
	int64 number = DatumGetInt64(row->tts_values[first - 1]);

	Assert(pass->emptied == NIL && number < rowstore_count(outcome->rows->candidates));

	/* An update passes over a new row, and an insert over an old one. */
	if (pass->action == (match == ROW_ABSENT ? WRITE_UPDATE : WRITE_INSERT))
		return;
	for (int i = 0; i < list_length(pass->references); i++)
		if (!row->tts_isnull[first + i])
			note_missing_parent(pass, list_nth(pass->references, i), number,
								row->tts_values[first + i]);

	/* A row is counted once: if only the filling changes it, it moves from unchanged to updated. */
	if (!pass->is_filling)
		outcome->was_same[number] = match == ROW_SAME;
	else if (outcome->was_same[number] && match == ROW_DIFFERENT)
	{
		outcome->counts.unchanged--;
		outcome->counts.updated++;
	}
}

/* An INSERT returns its rows in the order in which it is given them. */
static void
pair_ids(TupleTableSlot *row, void *argument)
{
	const Pass *pass = argument;
	const TupleTableSlot *source = rowstore_next(pass->source_ids);
	int count = list_length(pass->outcome->rows->executable->target_id);
	Datum values[MaxHeapAttributeNumber + 1];
	bool nulls[MaxHeapAttributeNumber + 1];

	if (source == NULL)
		return;
	values[0] = source->tts_values[0];
	nulls[0] = false;
	memcpy(values + 1, row->tts_values, count * sizeof(Datum));
	memcpy(nulls + 1, row->tts_isnull, count * sizeof(bool));
	rowstore_add(pass->pairs, values, nulls);
}

static char *
missing_parent_text(RowQuery *query, const Reference *reference)
{
	const char *unknown = no_condition_holds(query, reference);

	return psprintf("CASE WHEN %s OR %s THEN %s END", parent_is_missing(query, reference),
					unknown ? unknown : "false", reference_text(query, reference));
}

static char *
pass_source(const Pass *pass, RowQuery *query)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, pass->fields)
		values = lappend(values, is_remembered(query->rows->executable) &&
										 list_member_ptr(pass->key, lfirst(cell))
									 ? own_target_value(query, lfirst(cell))
									 : target_value(query, lfirst(cell), !pass->is_filling));
	for (int i = 0; i < list_length(pass->emptied); i++)
		values = lappend(values, "NULL");
	if (pass->references != NIL)
		values = lappend(values, psprintf("%s.number", query->alias));
	foreach (cell, pass->references)
		values = lappend(values, missing_parent_text(query, lfirst(cell)));

	/* New rows get their ids in the order in which the source was read. */
	return psprintf("SELECT %s\nFROM %s%s", join_strings(values, ", "), query->from.data,
					query->joined && pass->action != WRITE_UPDATE
						? psprintf("\nORDER BY %s.number", query->alias)
						: "");
}

static WriteCounts
write_pass(Pass *pass)
{
	const ExecutableRows *rows = pass->outcome->rows;
	const Executable *executable = rows->executable;
	RowQuery *query = row_query(rows, pass->store);
	const char *source = pass_source(pass, query);
	Writeback writeback = {.target = executable->target,
						   .action = pass->action,
						   .columns = field_names(list_concat_copy(pass->fields, pass->emptied)),
						   .key = field_names(pass->key),
						   .source = source,
						   .inputs = row_query_inputs(query),
						   .phase = psprintf("writing %s", executable->name),
						   .observer = pass->references ? observe_row : NULL,
						   .observer_argument = pass,
						   .inserted = pass->pairs ? pair_ids : NULL,
						   .returning = field_names(executable->target_id)};
	IncomingRows *incoming;
	GucScope settings;
	ListCell *cell;

	if (query->row_count == 0)
		return (WriteCounts){0};
	foreach (cell, pass->fields)
		if (is_insert_only(lfirst(cell)))
			writeback.insert_only =
				lappend(writeback.insert_only, unconstify(char *, ((Field *) lfirst(cell))->name));

	/* A new snapshot lets the lookups see what earlier executables wrote. */
	settings = plan_linear_joins();
	PushActiveSnapshot(GetTransactionSnapshot());
	incoming = writeback_read(&writeback);
	PopActiveSnapshot();
	guc_scope_end(settings);
	return writeback_write(incoming);
}

static uint64
insert_and_remember(Pass *pass)
{
	const ExecutableRows *rows = pass->outcome->rows;
	const RowQuery *query = row_query(rows, pass->store);
	TupleDesc id_column = CreateTemplateTupleDesc(1);
	uint64 inserted;

	TupleDescInitEntry(id_column, 1, REMEMBERED_ID, TEXTOID, -1, 0);
	pass->source_ids = create_other_store(rows->pipeline_rows, id_column);
	pass->pairs = create_other_store(rows->pipeline_rows, rows->remembered->rows->columns);
	row_query_read(query, psprintf("SELECT %s FROM %s", source_id_text(query), query->from.data),
				   rowstore_add_slot, pass->source_ids);
	rowstore_rewind(pass->source_ids);
	inserted = write_pass(pass).inserted;
	if (inserted != query->row_count)
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
				errmsg("cannot tell which row of %s each source row became",
					   quote_relation(rows->executable->target)),
				errdetail("%lld source rows became %llu.", (long long) query->row_count,
						  (unsigned long long) inserted),
				errhint("A trigger must not skip rows, and a reference must name one parent. "
						"Otherwise add the object with a matching_field."));
	remember_rows(rows, pass->pairs);
	rowstore_end(pass->source_ids);
	rowstore_end(pass->pairs);
	return inserted;
}

/* Without a matching field, old and new rows are written apart, so that none matches by chance. */
static WriteCounts
write_old_and_new(const Pass *all)
{
	const ExecutableRows *rows = all->outcome->rows;
	const Executable *executable = rows->executable;
	Pass old = *all;
	Pass new = *all;
	WriteCounts counts = {0};
	const bool *is_old;

	PushActiveSnapshot(GetTransactionSnapshot());
	is_old = find_old_rows(rows);
	PopActiveSnapshot();
	old.store = rows_with_flag(rows, rows->taken, is_old, true);
	old.action = is_delete(executable) ? WRITE_DELETE : WRITE_UPDATE;
	old.fields = list_concat_unique_ptr(list_copy(old.key), all->fields);
	new.store = rows_with_flag(rows, rows->taken, is_old, false);
	new.action = WRITE_INSERT;
	new.key = NIL;

	if (is_remembered(executable) && all->action != WRITE_INSERT)
		counts = write_pass(&old);
	else
		counts.unchanged = rowstore_count(old.store);
	if (!inserts_rows(executable))
		counts.unmatched += rowstore_count(new.store);
	else if (rowstore_count(new.store) > 0)
		counts.inserted =
			is_remembered(executable) ? insert_and_remember(&new) : write_pass(&new).inserted;
	return counts;
}

/* Returns a pass over the taken rows that as yet writes only their key. */
static Pass
start_pass(Outcome *outcome, WriteAction action)
{
	List *key = identifying_fields(outcome->rows->executable);

	return (Pass){.outcome = outcome,
				  .store = outcome->rows->taken,
				  .action = action,
				  .key = key,
				  .fields = list_copy(key)};
}

void
write_taken_rows(void *argument)
{
	Outcome *outcome = argument;
	const Executable *executable = outcome->rows->executable;
	Pass pass = start_pass(outcome, executable->request->action);
	ListCell *cell;

	Assert(outcome->is_pending == NULL);
	pass.fields = written_fields(executable);
	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_mapped && !is_delete(executable))
			pass.references = lappend(pass.references, lfirst(cell));
	outcome->is_pending = new_row_flags(outcome->rows);
	outcome->was_same = new_row_flags(outcome->rows);
	outcome->counts = executable->key ? write_pass(&pass) : write_old_and_new(&pass);
}

void
fill_postponed(void *argument)
{
	Outcome *outcome = argument;
	Pass pass = start_pass(outcome, WRITE_UPDATE);
	ListCell *cell;

	pass.is_filling = true;
	pass.store = rows_with_flag(outcome->rows, pass.store, outcome->is_pending, true);
	foreach (cell, outcome->rows->executable->references)
		if (((Reference *) lfirst(cell))->is_postponed)
			pass.references = lappend(pass.references, lfirst(cell));
	foreach (cell, pass.references)
		pass.fields = list_concat_unique_ptr(pass.fields, filled_fields(lfirst(cell)));
	Assert(outcome->has_pending && pass.references != NIL);
	write_pass(&pass);
	outcome->has_pending = false;
}

void
empty_postponed(void *argument)
{
	Outcome *outcome = argument;
	Pass pass = start_pass(outcome, WRITE_UPDATE);
	ListCell *cell;

	Assert(is_delete(outcome->rows->executable));
	foreach (cell, outcome->rows->executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_postponed && reference->may_be_null)
			pass.emptied = list_concat_unique_ptr(pass.emptied, nullable_fields(reference));
	}
	if (pass.emptied != NIL)
		write_pass(&pass);
}
