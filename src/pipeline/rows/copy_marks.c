/* Tells a copy from another row that has since been given its id. */
#include "postgres.h"

#include "access/heapam.h"
#include "access/xlog.h"
#include "catalog/pg_collation_d.h"
#include "catalog/pg_type_d.h"
#include "common/hashfn.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "pg/cast.h"
#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/copy_marks.h"
#include "pipeline/rows/lookup.h"
#include "pipeline/rows/row_query.h"
#include "writeback/writeback.h"

GucScope
fix_output_settings(void)
{
	GucScope settings = guc_scope_begin();

	guc_set("TimeZone", "UTC");
	guc_set("DateStyle", "ISO");
	guc_set("IntervalStyle", "postgres");
	guc_set("extra_float_digits", "1");
	guc_set("bytea_output", "hex");
	guc_set("lc_monetary", "C");
	return settings;
}

static char *
int8_literal(uint64 value)
{
	return psprintf("CAST('%lld' AS pg_catalog.int8)", (long long) value);
}

/*
 * A row keeps its xmin through freezing and VACUUM FULL, but not through a dump. A restore makes
 * the memory's table anew too, so this number tells whether the xmins in it still mean anything.
 */
static char *
xmin_scope(Oid memory)
{
	return int8_literal(hash_combine64(GetSystemIdentifier(), memory));
}

/* Not every type can be hashed, and the hash of some, such as an enum, changes with a restore. */
static char *
values_hash(const Executable *executable)
{
	List *texts = NIL;
	ListCell *cell;

	foreach (cell, column_values("target", field_names(executable->fields)))
		texts = lappend(texts, quote_cast(lfirst(cell), TEXTOID, -1, C_COLLATION_OID));
	return psprintf("pg_catalog.hash_array_extended(ARRAY[%s], 0)", join_strings(texts, ", "));
}

static char *
columns_hash(const Executable *executable)
{
	const char *names = quote_columns(field_names(executable->fields));

	return int8_literal(hash_bytes_extended((const unsigned char *) names, strlen(names), 0));
}

static bool
find_sequence(Node *node, void *sequence)
{
	if (node == NULL)
		return false;
	*(Oid *) sequence = nextval_sequence(node);
	return OidIsValid(*(Oid *) sequence) || expression_tree_walker(node, find_sequence, sequence);
}

Oid
id_sequence(const Executable *executable)
{
	Relation table = table_open(executable->target, AccessShareLock);
	Oid sequence = InvalidOid;
	ListCell *cell;

	foreach (cell, field_names(executable->target_id))
		if (find_sequence(build_column_default(table, get_attnum(executable->target, lfirst(cell))),
						  &sequence))
			break;
	table_close(table, NoLock);
	return sequence;
}

static char *
file_number(const char *relation)
{
	return psprintf("CAST(pg_catalog.pg_relation_filenode(%s) AS pg_catalog.int8)", relation);
}

/* TRUNCATE and a reload give the table a new file, and RESTART the sequence. */
static char *
files_hash(const Executable *executable)
{
	Oid sequence = id_sequence(executable);

	return psprintf("pg_catalog.hashint8extended(%s, (SELECT %s))", file_number("target.tableoid"),
					OidIsValid(sequence) ? file_number(psprintf("'%u'", sequence)) : "0");
}

char *
marks_of_row(const Executable *executable, Oid memory)
{
	return psprintf("target.xmin, %s, %s, %s, %s", xmin_scope(memory), values_hash(executable),
					columns_hash(executable), files_hash(executable));
}

char *
files_are_as_marked(const Executable *executable, Oid memory)
{
	return psprintf(
		"(pair.xmin_scope OPERATOR(pg_catalog.=) %s AND pair.files_hash OPERATOR(pg_catalog.=) %s) IS TRUE",
		xmin_scope(memory), files_hash(executable));
}

/*
 * The xmin tells apart two rows with the same values. The values tell apart two rows of one
 * transaction, unless the table has other columns by now. They are all that is left after a
 * restore, or an ALTER TABLE that writes the rows anew.
 */
char *
row_bears_marks(const Executable *executable, Oid memory)
{
	return psprintf(
		"(CASE WHEN pair.xmin_scope OPERATOR(pg_catalog.=) %1$s "
		"AND pair.row_xmin OPERATOR(pg_catalog.=) target.xmin "
		"THEN pair.columns_hash OPERATOR(pg_catalog.<>) %2$s OR %3$s ELSE NOT %4$s AND %3$s END) IS TRUE",
		xmin_scope(memory), columns_hash(executable),
		psprintf("pair.values_hash OPERATOR(pg_catalog.=) %s", values_hash(executable)),
		files_are_as_marked(executable, memory));
}

/* The heap flags such a version, and freezing keeps the flag. No other access method tells. */
bool
row_was_updated(Oid table, ItemPointer row)
{
	Relation relation = table_open(table, NoLock);
	HeapTupleData tuple = {.t_self = *row};
	bool was_updated = false;
	Buffer buffer;

	if (relation->rd_tableam == GetHeapamTableAmRoutine() &&
		heap_fetch(relation, SnapshotAny, &tuple, &buffer, false))
	{
		was_updated = (tuple.t_data->t_infomask & HEAP_UPDATED) != 0;
		ReleaseBuffer(buffer);
	}
	table_close(relation, NoLock);
	return was_updated;
}

/* A uuid that the target makes up is never made up again. */
bool
ids_can_recur(const Executable *executable)
{
	ListCell *cell;

	foreach (cell, executable->target_id)
	{
		const Field *field = lfirst(cell);

		if (field->is_surrogate && getBaseType(field->type) == UUIDOID)
			return false;
	}
	return true;
}
