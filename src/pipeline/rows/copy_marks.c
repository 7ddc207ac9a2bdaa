/* Writes the SQL that tells a copy from another row that has since been given its id. */
#include "postgres.h"

#include "access/xlog.h"
#include "catalog/pg_collation_d.h"
#include "catalog/pg_type_d.h"
#include "common/hashfn.h"
#include "utils/lsyscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "pipeline/rows/copy_marks.h"
#include "pipeline/rows/row_query.h"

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

char *
marks_of_row(const Executable *executable, Oid memory)
{
	return psprintf("target.xmin, %s, %s, %s", xmin_scope(memory), values_hash(executable),
					columns_hash(executable));
}

/*
 * The xmin tells apart two rows with the same values. The values tell apart two rows of one
 * transaction, unless the table has other columns by now, and are all that is left after a restore.
 */
char *
row_bears_marks(const Executable *executable, Oid memory)
{
	return psprintf(
		"CASE WHEN pair.xmin_scope OPERATOR(pg_catalog.=) %1$s "
		"THEN pair.row_xmin OPERATOR(pg_catalog.=) target.xmin "
		"AND (pair.columns_hash OPERATOR(pg_catalog.<>) %2$s OR %3$s) ELSE %3$s END",
		xmin_scope(memory), columns_hash(executable),
		psprintf("pair.values_hash OPERATOR(pg_catalog.=) %s", values_hash(executable)));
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
