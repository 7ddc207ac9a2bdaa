/* Decides whether a table can be written directly, and writes it. */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "executor/executor.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "pg/compat.h"
#include "pg/direct_write.h"
#include "pg/index_entries.h"
#include "pg/plain_table.h"
#include "pg/progress.h"
#include "pg/quote.h"

/* New rows are stored together, with one WAL record for each page, once they reach either limit. */
#define BATCH_ROWS 1000
#define BATCH_BYTES (256 * 1024)

struct DirectWrite
{
	Relation table;
	CmdType command;
	CommandId command_id;
	EState *estate; /* all else is in its memory */
	ResultRelInfo *target;
	IndexEntries *entries;
	const char *phase;
	uint64 rows;

	int count;
	const int *positions; /* of the given columns in the table */
	Datum *values;		  /* a whole row of the table */
	bool *nulls;
	TupleTableSlot *old_row;

	TupleTableSlot *batch[BATCH_ROWS]; /* made when first needed */
	int batch_rows;
	Size batch_bytes;
};

static bool
fires_on(const Trigger *trigger, CmdType command)
{
	return command == CMD_INSERT ? TRIGGER_FOR_INSERT(trigger->tgtype)
								 : TRIGGER_FOR_UPDATE(trigger->tgtype);
}

static List *
triggers_on(Relation table, CmdType command)
{
	List *triggers = NIL;

	for (int i = 0; table->trigdesc != NULL && i < table->trigdesc->numtriggers; i++)
		if (fires_on(&table->trigdesc->triggers[i], command))
			triggers = lappend(triggers, &table->trigdesc->triggers[i]);
	return triggers;
}

/* Foreign keys and deferrable constraints are row triggers too. */
static bool
triggers_need_statement(Relation table, CmdType command)
{
	ListCell *cell;

	foreach (cell, triggers_on(table, command))
	{
		const Trigger *trigger = lfirst(cell);

		if (TRIGGER_FOR_ROW(trigger->tgtype) || !TRIGGER_FOR_AFTER(trigger->tgtype) ||
			trigger->tgoldtable != NULL || trigger->tgnewtable != NULL)
			return true;
	}
	return false;
}

/* A statement would fit a value to its column's modifier, and fill in the other columns. */
static bool
columns_need_statement(const DirectWrite *write)
{
	TupleDesc columns = RelationGetDescr(write->table);
	Bitmapset *given = NULL;

	for (int i = 0; i < write->count; i++)
		given = bms_add_member(given, write->positions[i]);
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (column->attisdropped)
			continue;
		if (column->attgenerated != '\0' || column->attidentity != '\0')
			return true;
		if (bms_is_member(i, given))
		{
			if (column->atttypmod >= 0)
				return true;
		}
		else if (write->command == CMD_INSERT &&
				 (get_typtype(column->atttypid) == TYPTYPE_DOMAIN ||
				  build_column_default(write->table, i + 1) != NULL))
			return true;
	}
	return false;
}

static bool
indexes_need_statement(const ResultRelInfo *target)
{
	for (int i = 0; i < target->ri_NumIndices; i++)
	{
		Form_pg_index index = target->ri_IndexRelationDescs[i]->rd_index;

		if (index->indisexclusion || !index->indimmediate)
			return true;
	}
	return false;
}

static bool
needs_statement(const DirectWrite *write)
{
	AclMode rights = write->command == CMD_INSERT ? ACL_INSERT : ACL_SELECT | ACL_UPDATE;

	return XactReadOnly || !table_is_plain(write->table, rights) ||
		   write->table->rd_rel->relispartition ||
		   triggers_need_statement(write->table, write->command) || columns_need_statement(write) ||
		   indexes_need_statement(write->target);
}

static void
prepare_to_write(DirectWrite *write)
{
	int width = RelationGetNumberOfAttributes(write->table);

	CheckCmdReplicaIdentity(write->table, write->command);
	CommandCounterIncrement();
	write->command_id = GetCurrentCommandId(true);
	write->entries = index_entries_begin(write->target, write->estate);
	write->phase = psprintf("writing %s", quote_relation(RelationGetRelid(write->table)));
	write->values = palloc0(width * sizeof(Datum));
	write->nulls = memset(palloc(width * sizeof(bool)), true, width * sizeof(bool));
	if (write->command == CMD_UPDATE)
		write->old_row = table_slot_create(write->table, &write->estate->es_tupleTable);
}

static void
close_table(DirectWrite *write)
{
	ExecResetTupleTable(write->estate->es_tupleTable, false);
	ExecCloseIndices(write->target);
	table_close(write->table, NoLock);
	FreeExecutorState(write->estate);
}

DirectWrite *
direct_write_begin(Oid relid, CmdType command, TupleDesc columns, int count)
{
	EState *estate = CreateExecutorState();
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	DirectWrite *write = palloc0(sizeof(DirectWrite));
	bool is_possible;

	Assert(command == CMD_INSERT || command == CMD_UPDATE);
	write->table = table_open(relid, RowExclusiveLock);
	write->command = command;
	write->estate = estate;
	write->count = count;
	write->positions = column_positions(write->table, columns, count);
	write->target = makeNode(ResultRelInfo);
	InitResultRelInfo(write->target, write->table, 0, NULL, 0);
	ExecOpenIndices(write->target, false);

	is_possible = !needs_statement(write);
	if (is_possible)
		prepare_to_write(write);
	MemoryContextSwitchTo(caller);
	if (is_possible)
		return write;
	close_table(write);
	return NULL;
}

/* Sets the given columns in write->values, and makes that the checked row in the next free slot. */
static TupleTableSlot *
form_row(DirectWrite *write, const Datum *values, const bool *nulls)
{
	TupleDesc columns = RelationGetDescr(write->table);
	MemoryContext caller = MemoryContextSwitchTo(write->estate->es_query_cxt);
	TupleTableSlot **row = &write->batch[write->batch_rows];
	HeapTuple tuple;

	progress_step(write->phase, write->rows++);
	for (int i = 0; i < write->count; i++)
	{
		write->values[write->positions[i]] = values[i];
		write->nulls[write->positions[i]] = nulls[i];
	}
	if (*row == NULL)
		*row = ExecInitExtraTupleSlot(write->estate, columns, &TTSOpsHeapTuple);
	tuple = heap_form_tuple(columns, write->values, write->nulls);
	tuple->t_tableOid = RelationGetRelid(write->table);
	ExecStoreHeapTuple(tuple, *row, true);
	(*row)->tts_tableOid = tuple->t_tableOid;
	write->batch_bytes += tuple->t_len;
	MemoryContextSwitchTo(caller);

	ResetPerTupleExprContext(write->estate);
	if (columns->constr != NULL)
		ExecConstraints(write->target, *row, write->estate);
	return *row;
}

static void
store_batch(DirectWrite *write)
{
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(write->estate));

	/* A ring of buffers would push out the pages that index builds and readers need next. */
	table_multi_insert(write->table, write->batch, write->batch_rows, write->command_id, 0, NULL);
	MemoryContextSwitchTo(caller);
	for (int i = 0; i < write->batch_rows; i++)
	{
		index_entries_add(write->entries, write->batch[i], false);
		ExecClearTuple(write->batch[i]);
	}
	write->batch_rows = 0;
	write->batch_bytes = 0;
}

void
direct_insert(DirectWrite *write, const Datum *values, const bool *nulls)
{
	Assert(write->command == CMD_INSERT);
	form_row(write, values, nulls);
	if (++write->batch_rows == BATCH_ROWS || write->batch_bytes >= BATCH_BYTES)
		store_batch(write);
}

/*
 * An update leaves the columns that are not given as they are. Returns false if the row has been
 * changed, which heap_update would take for a bug if this transaction's own trigger had done it.
 */
static bool
fetch_old_values(DirectWrite *write, ItemPointer row)
{
	TupleTableSlot *old = write->old_row;

	if (!table_tuple_fetch_row_version(write->table, row, SnapshotSelf, old))
		return false;
	if (write->count == RelationGetNumberOfAttributes(write->table))
		return true;
	slot_getallattrs(old);
	for (int i = 0; i < old->tts_nvalid; i++)
	{
		write->values[i] = old->tts_values[i];
		write->nulls[i] =
			old->tts_isnull[i] || TupleDescAttr(old->tts_tupleDescriptor, i)->attisdropped;
	}
	return true;
}

bool
direct_update(DirectWrite *write, ItemPointer row, const Datum *values, const bool *nulls)
{
	TupleTableSlot *updated;
	MemoryContext caller;
	TM_FailureData failure;
	LockTupleMode lock;
	UpdatedIndexes indexes;
	TM_Result result;

	Assert(write->command == CMD_UPDATE);
	if (!fetch_old_values(write, row))
		return false;
	updated = form_row(write, values, nulls);
	caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(write->estate));
	result = table_tuple_update(write->table, row, updated, write->command_id, GetActiveSnapshot(),
								InvalidSnapshot, true, &failure, &lock, &indexes);
	MemoryContextSwitchTo(caller);
	if (result == TM_Ok && indexes != UPDATED_NO_INDEX)
		index_entries_add(write->entries, updated, indexes != UPDATED_ALL_INDEXES);
	return result == TM_Ok;
}

bool
direct_write_end(DirectWrite *write)
{
	bool has_triggers = triggers_on(write->table, write->command) != NIL;

	if (write->batch_rows > 0)
		store_batch(write);
	index_entries_finish(write->entries, write->phase);
	close_table(write);
	CommandCounterIncrement();
	return has_triggers;
}
