/*
 * Writes one executable's rows to its target, with each reference looked up as the target now is.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "pg/memory.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/run/pass.h"

/* One writeback of an executable's rows. */
typedef struct Pass
{
	Outcome *outcome;
	WriteAction action;
	List *fields;
	List *emptied;	  /* further fields, set to NULL */
	List *references; /* whose parents are checked */
	bool is_filling;  /* it fills in postponed references */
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

	Assert(pass->emptied == NIL && number < outcome->rows->numbered);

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

static char *
pass_source(const Pass *pass, RowQuery *query)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, pass->fields)
		values = lappend(values, target_value(query, lfirst(cell), !pass->is_filling));
	for (int i = 0; i < list_length(pass->emptied); i++)
		values = lappend(values, "NULL");
	if (pass->references != NIL)
		values = lappend(values, psprintf("%s.number", query->alias));
	foreach (cell, pass->references)
		values = lappend(values, psprintf("CASE WHEN NOT %s AND %s THEN %s END",
										  parent_is_in_target(query, lfirst(cell)),
										  reference_is_set(query, lfirst(cell)),
										  reference_text(query, lfirst(cell))));

	/* New rows get their ids in the order in which the source was read. */
	return psprintf("SELECT %s\nFROM %s%s", join_strings(values, ", "), query->from.data,
					query->joined ? psprintf("\nORDER BY %s.number", query->alias) : "");
}

static WriteCounts
write_pass(Pass *pass)
{
	const ExecutableRows *rows = pass->outcome->rows;
	const Executable *executable = rows->executable;
	RowQuery *query = row_query(rows, rows->taken);
	const char *source = pass_source(pass, query);
	Writeback writeback = {.target = executable->target,
						   .action = pass->action,
						   .columns = field_names(list_concat_copy(pass->fields, pass->emptied)),
						   .key = field_names(executable->key),
						   .source = source,
						   .inputs = row_query_inputs(query),
						   .phase = psprintf("writing %s", executable->name),
						   .observer = pass->references ? observe_row : NULL,
						   .observer_argument = pass};
	IncomingRows *incoming;
	GucScope settings;
	ListCell *cell;

	/* A copied id goes to a new row, but an old row keeps its own. */
	foreach (cell, pass->fields)
	{
		const Field *field = lfirst(cell);

		if (field->is_fixed ||
			(field->is_primary && field->reference == NULL && !field->set_by_user))
			writeback.insert_only = lappend(writeback.insert_only, unconstify(char *, field->name));
	}

	/* A new snapshot lets the lookups see what earlier executables wrote. */
	settings = plan_linear_joins();
	PushActiveSnapshot(GetTransactionSnapshot());
	incoming = writeback_read(&writeback);
	PopActiveSnapshot();
	guc_scope_end(settings);
	return writeback_write(incoming);
}

void
write_taken_rows(void *argument)
{
	Outcome *outcome = argument;
	const Executable *executable = outcome->rows->executable;
	Pass pass = {.outcome = outcome,
				 .action = executable->request->action,
				 .fields = written_fields(executable)};
	ListCell *cell;

	Assert(outcome->is_pending == NULL);
	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_mapped && !is_delete(executable))
			pass.references = lappend(pass.references, lfirst(cell));
	outcome->is_pending = new_zeroed_array(bool, outcome->rows->numbered);
	outcome->was_same = new_zeroed_array(bool, outcome->rows->numbered);
	outcome->counts = write_pass(&pass);
}

void
fill_postponed(void *argument)
{
	Outcome *outcome = argument;
	const Executable *executable = outcome->rows->executable;
	Pass pass = {.outcome = outcome,
				 .action = WRITE_UPDATE,
				 .fields = list_copy(executable->key),
				 .is_filling = true};
	ListCell *cell;

	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_postponed)
			pass.references = lappend(pass.references, lfirst(cell));
	foreach (cell, pass.references)
		pass.fields = list_concat(pass.fields, filled_fields(lfirst(cell)));
	Assert(outcome->has_pending && pass.references != NIL);
	keep_rows(outcome->rows, outcome->is_pending);
	write_pass(&pass);
	outcome->has_pending = false;
}

void
empty_postponed(void *argument)
{
	Outcome *outcome = argument;
	const Executable *executable = outcome->rows->executable;
	Pass pass = {.outcome = outcome, .action = WRITE_UPDATE, .fields = executable->key};
	ListCell *cell;

	Assert(is_delete(executable));
	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_postponed && reference->may_be_null)
			pass.emptied = list_concat_unique_ptr(pass.emptied, nullable_fields(reference));
	}
	if (pass.emptied != NIL)
		write_pass(&pass);
}
