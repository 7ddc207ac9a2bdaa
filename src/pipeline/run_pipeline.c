/* hierroll.run_pipeline */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/call.h"
#include "pg/memory.h"
#include "pg/quote.h"
#include "pg/snapshot.h"
#include "pg/strings.h"
#include "pipeline/lookup.h"
#include "registry/catalog.h"
#include "registry/owner.h"
#include "registry/run_log.h"

/* What has become of an executable's rows. The arrays go by row number. */
struct Outcome
{
	WriteCounts counts;
	uint64 unresolved;
	bool *is_pending; /* a postponed reference of the row awaits its parent */
	bool *was_same;
	bool has_pending;
};

/* One writeback of an executable's rows. */
typedef struct Pass
{
	Executable *executable;
	WriteAction action;
	List *fields;
	List *emptied;	  /* further fields, set to NULL */
	List *references; /* whose parents are checked */
	bool is_filling;
} Pass;

static void
note_missing_parent(const Pass *pass, const Reference *reference, int64 row, Datum origin)
{
	Outcome *outcome = pass->executable->outcome;

	if (reference->is_postponed && !pass->is_filling)
		outcome->has_pending = outcome->is_pending[row] = true;
	else if (reference->may_be_null)
		outcome->unresolved++;
	else
		ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
				errmsg("a row of \"%s\" has no parent in %s", pass->executable->name,
					   quote_relation(reference->key->parent)),
				errdetail("Source reference (%s)=(%s) leads to a row that is neither taken nor in "
						  "the target.",
						  quote_columns(reference->key->columns), TextDatumGetCString(origin)),
				errhint("Take the parent too, or leave the row out, as cascade_criteria would."));
}

/* After the written columns come the row's number and, for each missing parent, the reference. */
static void
observe_row(TupleTableSlot *row, RowMatch match, void *argument)
{
	const Pass *pass = argument;
	Outcome *outcome = pass->executable->outcome;
	int first = list_length(pass->fields) + 1;
	int64 number = DatumGetInt64(row->tts_values[first - 1]);

	if (pass->action == (match == ROW_ABSENT ? WRITE_UPDATE : WRITE_INSERT))
		return;
	for (int i = 0; i < list_length(pass->references); i++)
		if (!row->tts_isnull[first + i])
			note_missing_parent(pass, list_nth(pass->references, i), number,
								row->tts_values[first + i]);

	/* A row counts once, by all that the run did to it. */
	if (!pass->is_filling)
		outcome->was_same[number] = match == ROW_SAME;
	else if (outcome->was_same[number] && match == ROW_DIFFERENT)
	{
		outcome->counts.unchanged--;
		outcome->counts.updated++;
	}
}

static char *
pass_source(const Pass *pass)
{
	RowQuery *query = row_query(pass->executable, pass->executable->rows->name);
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
	const Executable *executable = pass->executable;
	const char *source = pass_source(pass);
	Writeback writeback = {.target = executable->target,
						   .action = pass->action,
						   .columns = field_names(list_concat_copy(pass->fields, pass->emptied)),
						   .key = field_names(executable->key),
						   .source = source,
						   .inputs = source_inputs(executable->pipeline, source),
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

	settings = plan_linear_joins();
	PushActiveSnapshot(GetTransactionSnapshot());
	incoming = writeback_read(&writeback);
	PopActiveSnapshot();
	guc_scope_end(settings);
	return writeback_write(incoming);
}

static List *
lock_sources(const Pipeline *pipeline)
{
	List *relids = NIL;
	ListCell *cell;

	foreach (cell, pipeline->executables)
		relids = list_concat(relids, lock_for_reading(((Executable *) lfirst(cell))->source));
	return relids;
}

static void
write_rows(void *argument)
{
	Executable *executable = argument;
	Outcome *outcome = executable->outcome;
	Pass pass = {.executable = executable, .action = executable->action};
	ListCell *cell;

	foreach (cell, is_delete(executable) ? executable->key : executable->fields)
		if (((Field *) lfirst(cell))->value != NULL)
			pass.fields = lappend(pass.fields, lfirst(cell));
	foreach (cell, is_delete(executable) ? NIL : executable->references)
		if (((Reference *) lfirst(cell))->is_mapped)
			pass.references = lappend(pass.references, lfirst(cell));
	outcome->is_pending = new_zeroed_array(bool, executable->rows->numbered);
	outcome->was_same = new_zeroed_array(bool, executable->rows->numbered);
	outcome->counts = write_pass(&pass);
}

static void
fill_postponed(void *argument)
{
	Executable *executable = argument;
	Pass pass = {.executable = executable,
				 .action = WRITE_UPDATE,
				 .fields = list_copy(executable->key),
				 .is_filling = true};
	ListCell *cell;

	foreach (cell, executable->references)
		if (((Reference *) lfirst(cell))->is_postponed)
			pass.references = lappend(pass.references, lfirst(cell));
	foreach (cell, pass.references)
		pass.fields = list_concat(pass.fields, filled_fields(lfirst(cell)));
	keep_rows(executable, executable->outcome->is_pending);
	write_pass(&pass);
	executable->outcome->has_pending = false;
}

/* Rows that will be deleted let go of the parents that a loop makes us delete before them. */
static void
empty_postponed(void *argument)
{
	Executable *executable = argument;
	Pass pass = {.executable = executable, .action = WRITE_UPDATE, .fields = executable->key};
	ListCell *cell;

	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_postponed && reference->may_be_null)
			pass.emptied = list_concat_unique_ptr(pass.emptied, nullable_fields(reference));
	}
	if (pass.emptied != NIL)
		write_pass(&pass);
}

/* Whether an executable after this sequence writes a parent of a postponed reference. */
static bool
awaits_parents(const Executable *child, int sequence)
{
	ListCell *cell;
	ListCell *inner;

	foreach (cell, child->pipeline->executables)
	{
		const Executable *parent = lfirst(cell);

		foreach (inner, child->references)
			if (parent->sequence > sequence && inserts_rows(parent) &&
				((Reference *) lfirst(inner))->is_postponed &&
				((Reference *) lfirst(inner))->key->parent == parent->target)
				return true;
	}
	return false;
}

/* Defers the constraints of postponed references that cannot be NULL, or ends that. */
static void
set_constraints(const Executable *executable, bool deferred)
{
	const char *schema = get_namespace_name(get_rel_namespace(executable->target));
	ListCell *cell;

	foreach (cell, executable->references)
	{
		const Reference *reference = lfirst(cell);

		if (reference->is_postponed && !reference->may_be_null && reference->key->deferrable &&
			(deferred || !reference->key->initially_deferred))
			query_write(psprintf("SET CONSTRAINTS %s %s",
								 quote_qualified_identifier(schema, reference->key->name),
								 deferred ? "DEFERRED" : "IMMEDIATE"),
						NULL, NULL, NULL);
	}
}

static void
write_executables(const Pipeline *pipeline)
{
	bool deleting = false;
	ListCell *cell;
	ListCell *other;

	foreach (cell, pipeline->executables)
	{
		((Executable *) lfirst(cell))->outcome = palloc0(sizeof(Outcome));
		set_constraints(lfirst(cell), true);
	}
	foreach (cell, pipeline->executables)
	{
		Executable *executable = lfirst(cell);

		foreach (other, is_delete(executable) && !deleting ? pipeline->executables : NIL)
			if (is_delete((Executable *) lfirst(other)))
				run_step(lfirst(other), empty_postponed);
		deleting |= is_delete(executable);

		run_step(executable, write_rows);
		foreach (other, pipeline->executables)
			if (((Executable *) lfirst(other))->outcome->has_pending &&
				!awaits_parents(lfirst(other), executable->sequence))
				run_step(lfirst(other), fill_postponed);
	}
	foreach (cell, pipeline->executables)
		set_constraints(lfirst(cell), false);
}

/* Returns the number of rows written. */
static int64
store_counts(const Pipeline *pipeline)
{
	int64 written = 0;
	ListCell *cell;

	catalog_query("DELETE FROM hierroll.pipeline_count WHERE object_id = $1::int",
				  pipeline->object->id_text);
	foreach (cell, pipeline->executables)
	{
		const Executable *executable = lfirst(cell);
		const WriteCounts *counts = &executable->outcome->counts;
		uint64 columns[] = {counts->inserted,
							counts->updated,
							counts->deleted,
							counts->unchanged,
							executable->outcome->unresolved,
							counts->unmatched};
		char *texts[lengthof(columns)];

		for (int i = 0; i < lengthof(columns); i++)
			texts[i] = psprintf(UINT64_FORMAT, columns[i]);
		catalog_query("INSERT INTO hierroll.pipeline_count VALUES ($1::int, $2, "
					  "$3::int8, $4::int8, $5::int8, $6::int8, $7::int8, $8::int8)",
					  pipeline->object->id_text, executable->name, texts[0], texts[1], texts[2],
					  texts[3], texts[4], texts[5]);
		written += counts->inserted + counts->updated + counts->deleted;
	}
	return written;
}

SQL_FUNCTION(hierroll_run_pipeline);
Datum
hierroll_run_pipeline(PG_FUNCTION_ARGS)
{
	MemoryContext job = job_context_create(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(job);
	StoredObject *object = object_open(required_text(fcinfo, "name"), KIND_PIPELINE, true);
	Run run = run_begin();
	SavedRole saved = owner_enter(object);
	Pipeline *pipeline = pipeline_load(object);
	const List *sources;

	if (!is_built(pipeline))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("pipeline \"%s\" is not built", object->name),
				errhint("Call hierroll.build_pipeline after adding or removing objects."));
	pipeline->keeps_build = true;
	plan_pipeline(pipeline);
	check_build(pipeline);

	sources = lock_sources(pipeline);
	PushActiveSnapshot(GetTransactionSnapshot());
	check_snapshot_covers(sources);
	select_and_check(pipeline);
	write_executables(pipeline);
	release_rows(pipeline);
	PopActiveSnapshot();
	owner_leave(saved);

	run.rows_written = store_counts(pipeline);
	run_log_add(object, &run);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(job);
	PG_RETURN_VOID();
}
