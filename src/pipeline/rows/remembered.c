/* Reads and writes the memory of which source row became which target row. */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "catalog/pg_collation_d.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "pg/cast.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/copy_marks.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/pair_table.h"
#include "pipeline/rows/remembered.h"
#include "pipeline/rows/step.h"
#include "registry/catalog.h"

/* A message names at most this many of the rows that are in doubt. */
#define MAX_IDS_SHOWN 10

/* The lock is one that LOCK TABLE grants only to a role with one of these rights. */
void
lock_remembered_targets(const PipelinePlan *plan)
{
	ListCell *cell;

	if (!OidIsValid(pair_table_find(plan->pipeline->object)))
		return;
	foreach (cell, plan->executables)
	{
		const Executable *executable = lfirst(cell);

		if (is_remembered(executable) && ids_can_recur(executable) &&
			pg_class_aclcheck(executable->target, GetUserId(),
							  ACL_UPDATE | ACL_DELETE | ACL_TRUNCATE) == ACLCHECK_OK)
			run_ddl("LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE",
					quote_relation(executable->target));
	}
}

static Remembered *
describe_pair(const ExecutableRows *rows)
{
	const Executable *executable = rows->executable;
	const List *id = describe_columns(executable, executable->target_id);
	Remembered *remembered = palloc0(sizeof(Remembered));
	TupleDesc columns = CreateTemplateTupleDesc(1 + list_length(id));
	List *names = NIL;
	ListCell *cell;

	TupleDescInitEntry(columns, 1, REMEMBERED_ID, TEXTOID, -1, 0);
	TupleDescInitEntryCollation(columns, 1, C_COLLATION_OID);
	foreach (cell, id)
	{
		const WrittenColumn *column = lfirst(cell);
		int number = foreach_current_index(cell) + 2;

		TupleDescInitEntry(columns, number, column->name, column->type, column->typmod, 0);
		TupleDescInitEntryCollation(columns, number, column->collation);
	}
	foreach (cell, executable->source_id)
		names =
			lappend(names, unconstify(char *, value_column_name(executable->source, lfirst(cell))));
	remembered->source = psprintf("%s (%s)", quote_relation(executable->source),
								  list_member_ptr(names, NULL) ? executable->request->source_key
															   : quote_columns(names));
	remembered->target = psprintf("%s (%s)", quote_relation(executable->target),
								  quote_columns(field_names(executable->target_id)));
	remembered->rows = create_other_store(rows->pipeline_rows, columns);
	remembered->added = create_other_store(rows->pipeline_rows, columns);
	return remembered;
}

static Remembered *
find_shared(const PipelineRows *pipeline_rows, const Remembered *wanted)
{
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		Remembered *other = rows_of(pipeline_rows, lfirst(cell))->remembered;

		if (other != NULL && strcmp(other->source, wanted->source) == 0 &&
			strcmp(other->target, wanted->target) == 0)
			return other;
	}
	return NULL;
}

/* These follow the columns of the store in a row that keep_pair gets. */
enum
{
	PAIR_BEARS_MARKS,
	PAIR_ANSWER,
	PAIR_ID_TEXT,
	PAIR_HAS_SAME_FILES,
	PAIR_TABLEOID,
	PAIR_CTID
};

typedef struct PairReading
{
	Remembered *remembered;
	bool has_more_than_edits; /* some row has changed otherwise than by an UPDATE */
	uint64 unanswered;		  /* the rows that have changed, and have no is_copy */
	List *unanswered_ids;	  /* of the first few, as literals */
} PairReading;

static char *
is_unchanged(const Executable *executable, Oid table)
{
	return ids_can_recur(executable) ? row_bears_marks(executable, table) : "true";
}

/* Returns false if the user has said that the row is not the copy. */
static bool
note_changed_row(PairReading *reading, const Datum *values, const bool *nulls)
{
	if (!reading->has_more_than_edits)
		reading->has_more_than_edits =
			!DatumGetBool(values[PAIR_HAS_SAME_FILES]) ||
			!row_was_updated(DatumGetObjectId(values[PAIR_TABLEOID]),
							 (ItemPointer) DatumGetPointer(values[PAIR_CTID]));
	if (!nulls[PAIR_ANSWER])
		return DatumGetBool(values[PAIR_ANSWER]);
	if (reading->unanswered++ < MAX_IDS_SHOWN)
		reading->unanswered_ids = lappend(
			reading->unanswered_ids, quote_literal_cstr(TextDatumGetCString(values[PAIR_ID_TEXT])));
	return true;
}

static void
keep_pair(TupleTableSlot *row, void *argument)
{
	PairReading *reading = argument;
	Remembered *remembered = reading->remembered;
	int stored = remembered->rows->columns->natts;

	if (row->tts_isnull[1] ||
		(!DatumGetBool(row->tts_values[stored + PAIR_BEARS_MARKS]) &&
		 !note_changed_row(reading, row->tts_values + stored, row->tts_isnull + stored)))
	{
		remembered->has_lost_rows = true;
		return;
	}
	rowstore_add(remembered->rows, row->tts_values, row->tts_isnull);
	remembered->has_old_pairs = true;
}

/*
 * Returns the SQL for the sequence's last value, which is NULL at its start. Writing to an identity
 * column takes no right on its sequence, so the owner may have none.
 */
static char *
last_value(Oid sequence)
{
	const char *value = NULL;

	if (OidIsValid(sequence))
		value = ((char **) linitial(
			catalog_query("SELECT pg_sequence_last_value($1::oid)", psprintf("%u", sequence))))[0];
	return psprintf("CAST(%s AS pg_catalog.int8)", value ? quote_literal_cstr(value) : "NULL");
}

static bool
counts_down(Oid sequence)
{
	return catalog_query("SELECT FROM pg_sequence WHERE seqrelid = $1::oid AND seqincrement < 0",
						 psprintf("%u", sequence)) != NIL;
}

static bool
sequence_was_set_back(const ExecutableRows *rows, Oid table)
{
	Oid sequence = id_sequence(rows->executable);

	if (!OidIsValid(sequence))
		return false;
	return pair_table_read(
			   rows,
			   psprintf("SELECT FROM %s AS pair WHERE " PAIR_IS_OURS
						" AND pair.sequence_value IS NOT NULL "
						"AND (pair.sequence_value OPERATOR(pg_catalog.%s) %s) IS NOT TRUE LIMIT 1",
						quote_relation(table),
						counts_down(sequence) ? ">=" : "<=", last_value(sequence)),
			   NULL, NULL) > 0;
}

static void
refuse_doubtful_rows(ExecutableRows *rows, PairReading *reading, Oid table)
{
	sort_strings(reading->unanswered_ids);
	raise_or_list(
		rows, ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		psprintf("cannot tell edited copies in %s from other rows that have taken their ids: "
				 "%llu changed since the last run, with target_id %s%s",
				 quote_relation(rows->executable->target), (unsigned long long) reading->unanswered,
				 join_strings(reading->unanswered_ids, ", "),
				 reading->unanswered > MAX_IDS_SHOWN ? ", ..." : ""),
		psprintf("If they are copies, which the run may write over, say so with: "
				 "UPDATE %s SET is_copy = true WHERE target = %s AND is_copy IS NULL; "
				 "if they are the target's own, set it to false, and the source rows are copied "
				 "anew. Add a condition on target_id to answer for some of them.",
				 quote_relation(table), quote_literal_cstr(reading->remembered->target)));
}

void
read_remembered(void *argument)
{
	ExecutableRows *rows = argument;
	const Executable *executable = rows->executable;
	Oid table = pair_table_find(executable->plan->pipeline->object);
	PairReading reading = {.remembered = describe_pair(rows)};
	Remembered *shared = find_shared(rows->pipeline_rows, reading.remembered);

	rows->remembered = shared ? shared : reading.remembered;
	if (shared != NULL || !OidIsValid(table))
		return;
	pair_table_read(
		rows,
		psprintf(
			"SELECT pair.source_id, %s, %s, pair.is_copy, pair.target_id, %s, target.tableoid, target.ctid "
			"FROM %s AS pair LEFT JOIN %s AS target ON %s WHERE " PAIR_IS_OURS,
			quote_columns_of("target", field_names(executable->target_id)),
			is_unchanged(executable, table), files_are_as_marked(executable, table),
			quote_relation(table), quote_relation(executable->target),
			pair_names_target(executable)),
		keep_pair, &reading);
	if (reading.unanswered > 0 &&
		(reading.has_more_than_edits || sequence_was_set_back(rows, table)))
		refuse_doubtful_rows(rows, &reading, table);
}

static void
forget_pairs_unless(const ExecutableRows *rows, Oid table, const char *condition)
{
	pair_table_write(rows, psprintf("DELETE FROM %s AS pair WHERE " PAIR_IS_OURS " AND NOT EXISTS "
									"(SELECT FROM %s AS target WHERE %s AND %s)",
									quote_relation(table), quote_relation(rows->executable->target),
									pair_names_target(rows->executable), condition));
}

void
forget_lost_rows(void *argument)
{
	const ExecutableRows *rows = argument;
	Oid table = pair_table_claim(rows->executable->plan->pipeline->object);

	if (rows->remembered->has_lost_rows)
		forget_pairs_unless(
			rows, table,
			psprintf("(pair.is_copy IS NOT FALSE OR %s)", is_unchanged(rows->executable, table)));
	rows->remembered->has_lost_rows = false;
}

void
remember_rows(const ExecutableRows *rows, RowStore *pairs)
{
	TupleTableSlot *row;

	rowstore_rewind(pairs);
	while ((row = rowstore_next(pairs)) != NULL)
	{
		rowstore_add_slot(row, rows->remembered->rows);
		rowstore_add_slot(row, rows->remembered->added);
	}
}

/* The user's answer is cleared, since it was given for the rows as they then were. */
static void
renew_marks(const ExecutableRows *rows, Oid table)
{
	const Executable *executable = rows->executable;

	pair_table_write(
		rows, psprintf("UPDATE %1$s AS pair SET (is_copy, " MARK_COLUMNS ") = (NULL, %2$s) "
					   "FROM %3$s AS target WHERE %4$s AND %5$s AND (pair.is_copy IS NOT NULL "
					   "OR pg_catalog.record_image_ne(ROW(%6$s), ROW(%2$s)))",
					   quote_relation(table), marks_of_row(executable, table),
					   quote_relation(executable->target), PAIR_IS_OURS,
					   pair_names_target(executable), MARKS_OF_PAIR));
}

/* An id such as 'P-7' does not tell which value it drew, so the run's last one stands in. */
static char *
drawn_value(const Executable *executable, const List *columns)
{
	Oid sequence = id_sequence(executable);
	ListCell *cell;

	foreach (cell, columns)
	{
		const WrittenColumn *column = lfirst(cell);

		if (OidIsValid(sequence) && column->sequence == sequence && is_integer_type(column->type))
			return psprintf("added.%s", column->quoted);
	}
	return last_value(sequence);
}

static void
store_added_pairs(const ExecutableRows *rows, Oid table)
{
	const Executable *executable = rows->executable;
	const RowStore *added = rows->remembered->added;
	const List *columns = describe_columns(executable, executable->target_id);
	List *values = NIL;
	List *tests = NIL;
	ListCell *cell;
	uint64 stored;

	foreach (cell, columns)
	{
		values = lappend(values, psprintf("added.%s", ((WrittenColumn *) lfirst(cell))->quoted));
		tests = lappend(tests, column_equals("target", lfirst(cell), llast(values)));
	}
	stored = pair_table_write(
		rows,
		psprintf(
			"INSERT INTO %s (target, source, source_id, target_id, sequence_value, " MARK_COLUMNS
			") "
			"SELECT $1, $2, added." REMEMBERED_ID ", %s, %s, %s FROM %s AS added "
			"JOIN %s AS target ON %s",
			quote_relation(table), target_id_text(values, columns),
			drawn_value(executable, columns), marks_of_row(executable, table), added->name,
			quote_relation(executable->target), join_strings(tests, " AND ")));

	/* Where no index forbids it, a new row may have got the id of another, and so its children. */
	if (stored > rowstore_count(added))
		ereport(
			ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
			errmsg("a new row of %s has the same (%s) as another row",
				   quote_relation(executable->target),
				   quote_columns(field_names(executable->target_id))),
			errhint("Leave the id to the target, by mapping it to NULL with hierroll.set_mapping, "
					"and move its sequence past the ids in use with setval."));
}

static void
save_pairs(void *argument)
{
	const ExecutableRows *rows = argument;
	Oid table = pair_table_find(rows->executable->plan->pipeline->object);

	if (rows->remembered->has_old_pairs)
		renew_marks(rows, table);
	if (rowstore_count(rows->remembered->added) > 0)
		store_added_pairs(rows, table);
}

void
save_remembered(const PipelineRows *pipeline_rows)
{
	Oid table = pair_table_find(pipeline_rows->plan->pipeline->object);
	List *saved = NIL;
	ListCell *cell;

	foreach (cell, pipeline_rows->plan->executables)
	{
		ExecutableRows *rows = rows_of(pipeline_rows, lfirst(cell));

		if (!is_remembered(rows->executable))
			continue;
		if (!list_member_ptr(saved, rows->remembered))
			run_step(rows, save_pairs, rows);
		saved = lappend(saved, rows->remembered);
		if (is_delete(rows->executable))
			forget_pairs_unless(rows, table, "true");
	}

	/* The index costs far less once the first run's pairs are there. */
	if (saved != NIL && !column_leads_index(table, "target", BTREE_AM_OID))
		run_ddl("CREATE INDEX ON %s (target)", quote_relation(table));
}
