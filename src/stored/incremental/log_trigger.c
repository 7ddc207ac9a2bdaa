/*
 * The trigger. It runs in users' transactions with their rights, so it evaluates nothing of a
 * definition: it copies columns, and where it cannot, it notes that the table was touched.
 *
 * It must work between installing a new library and running ALTER EXTENSION UPDATE. So it reads
 * nothing of ours but its own arguments and the change log.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "commands/trigger.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "stored/incremental/change_log.h"
#include "stored/incremental/trigger_ddl.h"

/* A larger row is not logged. The number of entries is bounded too, and so the log's size is. */
#define MAX_ROW_SIZE (64 * 1024)

/* What the trigger remembers for the length of one statement on one table. */
typedef struct Capture
{
	int32 object_id;
	Oid trigger;
	bool logs_rows;
	bool only_touches; /* its arguments are in an unknown format, or name a column that is gone */
	bool finished;	   /* the next refresh will be full, whatever else the statement does */
	int count;
	AttrNumber columns[FLEXIBLE_ARRAY_MEMBER];
} Capture;

static Capture *
begin_capture(const TriggerData *event, MemoryContext context)
{
	const Trigger *trigger = event->tg_trigger;
	int count = trigger->tgnargs - WATCH_FIRST_COLUMN;
	Capture *capture =
		MemoryContextAllocZero(context, offsetof(Capture, columns) + count * sizeof(AttrNumber));

	capture->object_id = pg_strtoint32(trigger->tgargs[WATCH_OBJECT_ID]);
	capture->trigger = trigger->tgoid;
	capture->logs_rows = strcmp(trigger->tgargs[WATCH_ROLE], watch_role_name(WATCH_FACTS)) == 0;
	capture->finished = change_log_is_paused(capture->object_id);
	capture->only_touches = !watch_role_is_known(trigger->tgargs[WATCH_ROLE]);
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

		if (was_null != is_null ||
			(!is_null && !datum_image_eq(old_value, new_value, column->attbyval, column->attlen)))
			return true;
	}
	return false;
}

/* Returns NULL for a row that is too large. Equal rows give equal bytes, toasted or not. */
static bytea *
serialize_row(const Capture *capture, TupleTableSlot *row)
{
	StringInfoData data;

	initStringInfo(&data);
	appendStringInfoSpaces(&data, VARHDRSZ);
	for (int i = 0; i < capture->count; i++)
	{
		Form_pg_attribute column = column_of(capture, row, i);
		bool is_null;
		Datum value = slot_getattr(row, capture->columns[i], &is_null);
		char *end;

		if (!is_null && column->attlen == -1)
		{
			if (data.len + toast_raw_datum_size(value) > MAX_ROW_SIZE)
				return NULL;
			value = PointerGetDatum(PG_DETOAST_DATUM(value));
		}
		enlargeStringInfo(&data,
						  datumEstimateSpace(value, is_null, column->attbyval, column->attlen));
		end = data.data + data.len;
		datumSerialize(value, is_null, column->attbyval, column->attlen, &end);
		data.len = end - data.data;
	}
	SET_VARSIZE(data.data, data.len);
	return (bytea *) data.data;
}

static void
log_touch(Capture *capture)
{
	change_log_record(capture->object_id, (LogEntry){ENTRY_TOUCHED, capture->trigger});
	capture->finished = true;
}

static void
log_row(Capture *capture, EntryKind kind, TupleTableSlot *row)
{
	bytea *data = capture->logs_rows ? serialize_row(capture, row) : NULL;

	if (data == NULL)
		log_touch(capture);
	else
		capture->finished =
			!change_log_record(capture->object_id, (LogEntry){kind, capture->trigger, data});
}

static void
log_event(Capture *capture, const TriggerData *event)
{
	if (TRIGGER_FIRED_FOR_STATEMENT(event->tg_event) || capture->only_touches)
		log_touch(capture);
	else if (TRIGGER_FIRED_BY_INSERT(event->tg_event))
		log_row(capture, ENTRY_ADDED, event->tg_trigslot);
	else if (TRIGGER_FIRED_BY_DELETE(event->tg_event))
		log_row(capture, ENTRY_REMOVED, event->tg_trigslot);
	else if (columns_differ(capture, event->tg_trigslot, event->tg_newslot))
	{
		log_row(capture, ENTRY_REMOVED, event->tg_trigslot);
		if (!capture->finished)
			log_row(capture, ENTRY_ADDED, event->tg_newslot);
	}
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
