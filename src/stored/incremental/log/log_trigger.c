/*
 * The trigger. It runs in users' transactions with their rights, so it evaluates nothing of a
 * definition: it copies columns, and where it cannot, it notes that the table was touched.
 *
 * It must work between installing a new library and running ALTER EXTENSION UPDATE. So it needs
 * nothing of ours but its own arguments and the change log.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "stored/incremental/log/pending_batches.h"
#include "stored/incremental/watch/logging_trigger.h"
#include "stored/incremental/watch/trigger_ddl.h"

/* A larger row is not logged. The number of rows is bounded too, and so the log's size is. */
#define MAX_ROW_SIZE (64 * 1024)

/*
 * An update or a delete need not read a toasted value, so copying one can cost a thousand times as
 * much as the write itself. For those, a transaction copies only so many bytes of wide rows.
 */
#define WIDE_ROW_SIZE (TOAST_TUPLE_THRESHOLD - 128)
#define WIDE_BYTES_PER_TRANSACTION (16 * 1024)

/* What the trigger remembers for the length of one statement on one table. */
typedef struct Capture
{
	LogWriter writer;
	BatchHandle batch;
	bool has_logged;
	bool logs_rows;
	bool only_touches; /* its arguments are in an unknown format, or name a column that is gone */
	bool finished;	   /* no refresh will use what else the statement does */
	int count;
	AttrNumber columns[FLEXIBLE_ARRAY_MEMBER];
} Capture;

static Capture *
begin_capture(const TriggerData *event, MemoryContext context)
{
	const Trigger *trigger = event->tg_trigger;
	int count = trigger->tgnargs - WATCH_FIRST_COLUMN;
	int32 object_id = pg_strtoint32(trigger->tgargs[WATCH_OBJECT_ID]);
	WatchRole role;
	bool is_known = watch_role_find(trigger->tgargs[WATCH_ROLE], &role);
	Capture *capture =
		MemoryContextAllocZero(context, offsetof(Capture, columns) + count * sizeof(AttrNumber));

	capture->writer = (LogWriter){object_id, trigger->tgoid,
								  logging_origin(object_id, trigger->tgoid, event->tg_relation)};
	capture->logs_rows = is_known && watch_logs_rows(role);
	capture->finished =
		!OidIsValid(capture->writer.origin) || change_log_is_paused(capture->writer);
	capture->only_touches = !is_known;
	capture->count = count;

	/* Columns go by name, since partitions and restored tables number them differently. */
	for (int i = 0; i < count; i++)
	{
		capture->columns[i] =
			attnameAttNum(event->tg_relation, trigger->tgargs[WATCH_FIRST_COLUMN + i], false);
		capture->only_touches |= capture->columns[i] == InvalidAttrNumber;
	}
	return capture;
}

static Form_pg_attribute
column_of(const Capture *capture, const TupleTableSlot *row, int i)
{
	return TupleDescAttr(row->tts_tupleDescriptor, capture->columns[i] - 1);
}

/* A toasted value that an update left alone has the same pointer, and need not be fetched. */
static bool
values_are_same(Datum a, Datum b, Form_pg_attribute column)
{
	return datumIsEqual(a, b, column->attbyval, column->attlen) ||
		   datum_image_eq(a, b, column->attbyval, column->attlen);
}

static bool
columns_differ(const Capture *capture, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	for (int i = 0; i < capture->count; i++)
	{
		Form_pg_attribute column = column_of(capture, old_row, i);
		bool was_null;
		bool is_null;
		Datum old_value = slot_getattr(old_row, capture->columns[i], &was_null);
		Datum new_value = slot_getattr(new_row, capture->columns[i], &is_null);

		if (was_null != is_null || (!is_null && !values_are_same(old_value, new_value, column)))
			return true;
	}
	return false;
}

/* The size of the columns in use once they are detoasted, which this does not do. */
static Size
row_size(const Capture *capture, TupleTableSlot *row)
{
	Size size = 0;

	for (int i = 0; i < capture->count; i++)
	{
		int16 length = column_of(capture, row, i)->attlen;
		bool is_null;
		Datum value = slot_getattr(row, capture->columns[i], &is_null);

		if (!is_null)
			size += length == -1 ? toast_raw_datum_size(value) : length;
	}
	return size;
}

/* Says whether the row may be logged, and if so counts it against what the transaction may copy. */
static bool
may_copy(Size size, bool is_insert)
{
	static TransactionId transaction;
	static Size copied;

	if (size < WIDE_ROW_SIZE || is_insert)
		return size <= MAX_ROW_SIZE;
	if (transaction != GetTopTransactionIdIfAny())
	{
		transaction = GetTopTransactionIdIfAny();
		copied = 0;
	}
	copied += size;
	return copied <= WIDE_BYTES_PER_TRANSACTION;
}

/* Equal rows give equal bytes, toasted or not. */
static void
add_row(const Capture *capture, LogBatch *batch, EntryKind kind, TupleTableSlot *row, Size size)
{
	/* A serialized value has a header, and one that is passed by value takes a whole Datum. */
	char *end =
		log_batch_begin_row(batch, kind, size + capture->count * (sizeof(int) + sizeof(Datum)));

	for (int i = 0; i < capture->count; i++)
	{
		Form_pg_attribute column = column_of(capture, row, i);
		bool is_null;
		Datum value = slot_getattr(row, capture->columns[i], &is_null);

		if (!is_null && column->attlen == -1)
			value = PointerGetDatum(PG_DETOAST_DATUM(value));
		datumSerialize(value, is_null, column->attbyval, column->attlen, &end);
	}
	log_batch_end_row(batch, end);
}

static void
log_touch(Capture *capture)
{
	change_log_record(capture->writer, NULL, 1, GetCurrentCommandId(true));
	capture->finished = true;
}

/*
 * An insert has no old row, and a delete no new one. Most statements change one row, so the first
 * is logged at once, and they leave nothing pending.
 */
static void
log_rows(Capture *capture, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	Size old_size = capture->logs_rows && old_row != NULL ? row_size(capture, old_row) : 0;
	Size new_size = capture->logs_rows && new_row != NULL ? row_size(capture, new_row) : 0;
	LogBatch at_once;
	LogBatch *batch;

	if (!capture->logs_rows || !may_copy(old_size, false) || !may_copy(new_size, old_row == NULL))
	{
		log_touch(capture);
		return;
	}
	batch = capture->has_logged ? pending_batch(&capture->batch, capture->writer) : NULL;
	if (batch == NULL)
	{
		batch = &at_once;
		log_batch_init(batch, capture->writer);
	}
	if (old_row != NULL)
		add_row(capture, batch, ENTRY_REMOVED, old_row, old_size);
	if (new_row != NULL)
		add_row(capture, batch, ENTRY_ADDED, new_row, new_size);
	if (batch == &at_once || log_batch_is_full(batch))
	{
		capture->finished = !log_batch_write(batch);
		log_batch_clear(batch);
	}
	capture->has_logged = true;
}

static void
log_event(Capture *capture, const TriggerData *event)
{
	if (TRIGGER_FIRED_FOR_STATEMENT(event->tg_event) || capture->only_touches)
		log_touch(capture);
	else if (TRIGGER_FIRED_BY_INSERT(event->tg_event))
		log_rows(capture, NULL, event->tg_trigslot);
	else if (TRIGGER_FIRED_BY_DELETE(event->tg_event))
		log_rows(capture, event->tg_trigslot, NULL);
	else if (columns_differ(capture, event->tg_trigslot, event->tg_newslot))
		log_rows(capture, event->tg_trigslot, event->tg_newslot);
}

SQL_FUNCTION(hierroll_log_change);
Datum
hierroll_log_change(PG_FUNCTION_ARGS)
{
	const TriggerData *event = (TriggerData *) fcinfo->context;
	Capture *capture = fcinfo->flinfo->fn_extra;

	if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_AFTER(event->tg_event) ||
		event->tg_trigger->tgnargs < WATCH_FIRST_COLUMN)
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("hierroll.log_change works only in triggers made by hierroll.track_changes"),
				errhint("Drop this trigger, and call hierroll.track_changes."));

	if (capture == NULL)
		fcinfo->flinfo->fn_extra = capture = begin_capture(event, fcinfo->flinfo->fn_mcxt);
	if (!capture->finished)
		log_event(capture, event);
	return PointerGetDatum(NULL);
}
