/* Writes the SQL of a writeback's statements. */
#include "postgres.h"

#include "catalog/pg_sequence.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "writeback/statements.h"

static char *
cast_column(const char *alias, const WrittenColumn *column, Oid type, int32 typmod)
{
	return psprintf("CAST(%s.%s AS %s)", alias, column->quoted, quote_type(type, typmod));
}

static char *
incoming_value(const WrittenColumn *column)
{
	return psprintf(INCOMING_ROWS ".%s", column->quoted);
}

static char *
stored_value(const char *alias, const WrittenColumn *column)
{
	if (column->declared_type != column->type)
		return cast_column(alias, column, column->type, -1);
	return psprintf("%s.%s", alias, column->quoted);
}

char *
as_column_value(const WrittenColumn *column, const char *value)
{
	return quote_cast(value, column->type, column->typmod, column->collation);
}

char *
column_equals(const char *alias, const WrittenColumn *column, const char *value)
{
	return quote_equality(stored_value(alias, column), value, column->type);
}

static char *
keys_match(const WriteTarget *target)
{
	List *tests = NIL;
	ListCell *cell;

	Assert(target->key != NIL);
	foreach (cell, target->key)
		tests = lappend(tests, column_equals("target", lfirst(cell), incoming_value(lfirst(cell))));
	return join_strings(tests, " AND ");
}

/* Comparing images needs no equality operator, and tells 1.0 from 1.00 and citext's a from A. */
static char *
values_differ(const WriteTarget *target)
{
	List *before = NIL;
	List *after = NIL;
	ListCell *cell;

	foreach (cell, target->columns)
	{
		const WrittenColumn *column = lfirst(cell);
		Oid unpadded = column->type == BPCHAROID ? TEXTOID : TEXTARRAYOID;

		if (!column->is_updated)
			continue;
		if (column->type == BPCHAROID || column->type == BPCHARARRAYOID)
		{
			before = lappend(before, cast_column("target", column, unpadded, -1));
			after = lappend(after, cast_column(INCOMING_ROWS, column, unpadded, -1));
		}
		else
		{
			before = lappend(before, stored_value("target", column));
			after = lappend(after, incoming_value(column));
		}
	}
	return psprintf("pg_catalog.record_image_ne(ROW(%s), ROW(%s))", join_strings(before, ", "),
					join_strings(after, ", "));
}

/* Tests that just these parts of the key are NULL. IS NULL would look inside a composite value. */
static char *
key_has_nulls_in(const WriteTarget *target, const Bitmapset *null_parts)
{
	List *tests = NIL;
	ListCell *cell;

	foreach (cell, target->key)
		tests = lappend(
			tests, psprintf("%s IS %sDISTINCT FROM NULL", incoming_value(lfirst(cell)),
							bms_is_member(foreach_current_index(cell), null_parts) ? "NOT " : ""));
	return join_strings(tests, " AND ");
}

char *
source_statement(const WriteTarget *target, const char *source, int further_columns)
{
	List *names = NIL;
	List *values = NIL;
	ListCell *cell;

	foreach (cell, target->columns)
	{
		const WrittenColumn *column = lfirst(cell);
		bool is_used = column->is_key || target->action != WRITE_DELETE;

		names = lappend(names, psprintf("c%d", list_length(names) + 1));
		values = lappend(values,
						 psprintf("CAST(%s AS %s) AS %s", is_used ? (char *) llast(names) : "NULL",
								  quote_type(column->type, column->typmod), column->quoted));
	}
	for (int i = 0; i < further_columns; i++)
	{
		names = lappend(names, psprintf("c%d", list_length(names) + 1));
		values = lappend(values, llast(names));
	}
	return psprintf("SELECT %s\nFROM (\n%s\n) AS source%s", join_strings(values, ", "), source,
					names ? psprintf(" (%s)", join_strings(names, ", ")) : "");
}

char *
repeated_key_statement(const WriteTarget *target)
{
	List *parts = NIL;
	ListCell *cell;
	char *key;

	foreach (cell, target->key)
		parts = lappend(parts, incoming_value(lfirst(cell)));
	key = join_strings(parts, ", ");
	return psprintf("SELECT pg_catalog.concat_ws(', ', %s) FROM " INCOMING_ROWS " WHERE %s\n"
					"GROUP BY %s HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1 LIMIT 1",
					key,
					target->action == WRITE_UPDATE
						? psprintf("EXISTS (SELECT FROM %s AS target WHERE %s)", target->quoted,
								   keys_match(target))
						: key_has_nulls_in(target, NULL),
					key);
}

char *
match_statement(const WriteTarget *target)
{
	const char *needs_writing = target->action == WRITE_DELETE ? "true" : "false";

	return psprintf("SELECT " INCOMING_ROWS "." ROW_NUMBER_COLUMN ", %s\n"
					"FROM " INCOMING_ROWS " JOIN %s AS target ON %s",
					target->updates_rows ? values_differ(target) : needs_writing, target->quoted,
					keys_match(target));
}

char *
insert_statement(const WriteTarget *target, const Bitmapset *null_parts)
{
	List *names = NIL;
	ListCell *cell;
	int part = 0;
	char *list;

	foreach (cell, target->columns)
	{
		const WrittenColumn *column = lfirst(cell);

		if (!column->is_key || !bms_is_member(part++, null_parts))
			names = lappend(names, unconstify(char *, column->name));
	}
	list = quote_columns(names);
	return psprintf("INSERT INTO %s%s%s\nSELECT %s FROM " INCOMING_ROWS "%s%s", target->quoted,
					names ? psprintf(" (%s)", list) : "",
					target->has_identity ? " OVERRIDING SYSTEM VALUE" : "", list,
					target->key ? " WHERE " : "", key_has_nulls_in(target, null_parts));
}

char *
update_statement(const WriteTarget *target, bool compare)
{
	List *assignments = NIL;
	ListCell *cell;

	Assert(target->updates_rows);
	foreach (cell, target->columns)
	{
		const WrittenColumn *column = lfirst(cell);

		if (column->is_updated)
			assignments =
				lappend(assignments, psprintf("%s = %s", column->quoted, incoming_value(column)));
	}
	return psprintf("UPDATE %s AS target SET %s\nFROM " INCOMING_ROWS " WHERE %s%s", target->quoted,
					join_strings(assignments, ", "), keys_match(target),
					compare ? psprintf("\nAND %s", values_differ(target)) : "");
}

static char *
rows_to_delete(const WriteTarget *target)
{
	if (target->key == NIL)
		return psprintf("FROM %s", target->quoted);
	return psprintf("FROM %s AS target WHERE %sEXISTS (SELECT FROM " INCOMING_ROWS " WHERE %s)",
					target->quoted, target->action == WRITE_OVERWRITE ? "NOT " : "",
					keys_match(target));
}

char *
delete_statement(const WriteTarget *target)
{
	return psprintf("DELETE %s", rows_to_delete(target));
}

char *
count_statement(const WriteTarget *target, bool deleting)
{
	if (deleting)
		return psprintf("SELECT pg_catalog.count(*) %s", rows_to_delete(target));
	return psprintf("SELECT pg_catalog.count(*) FROM " INCOMING_ROWS
					" JOIN %s AS target ON %s AND %s",
					target->quoted, keys_match(target), values_differ(target));
}

/* A sequence that is new or restarted has no last value, but nextval tells where it stands. */
char *
advance_sequence_statement(const WrittenColumn *column)
{
	HeapTuple tuple = SearchSysCache1(SEQRELID, ObjectIdGetDatum(column->sequence));
	const char *sequence = quote_literal_cstr(quote_relation(column->sequence));
	FormData_pg_sequence form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for sequence %u", column->sequence);
	form = *(Form_pg_sequence) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);
	return psprintf(
		"SELECT pg_catalog.setval(%1$s, CAST(pg_catalog.%2$s(%3$s) AS pg_catalog.int8))"
		" FROM " INCOMING_ROWS " WHERE %3$s OPERATOR(pg_catalog.>=) %4$lld"
		" AND %3$s OPERATOR(pg_catalog.<=) %5$lld"
		" HAVING CASE WHEN pg_catalog.count(*) OPERATOR(pg_catalog.>) 0 THEN"
		" pg_catalog.%2$s(%3$s) OPERATOR(pg_catalog.%6$s)"
		" COALESCE(pg_catalog.pg_sequence_last_value(%1$s), pg_catalog.nextval(%1$s)) END",
		sequence, form.seqincrement > 0 ? "max" : "min", column->quoted, (long long) form.seqmin,
		(long long) form.seqmax, form.seqincrement > 0 ? ">" : "<");
}

char *
writeback_sql(const Writeback *writeback)
{
	const WriteTarget *target = describe_write_target(writeback);
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "-- The rows called " INCOMING_ROWS " below\n%s;\n",
					 source_statement(target, writeback->source, 0));
	if (target->action == WRITE_DELETE || target->action == WRITE_OVERWRITE)
		appendStringInfo(&sql, "%s;\n", delete_statement(target));
	if (target->updates_rows)
		appendStringInfo(&sql, "%s;\n", update_statement(target, true));
	if (target->action != WRITE_DELETE && target->action != WRITE_UPDATE)
	{
		appendStringInfoString(&sql, insert_statement(target, NULL));
		if (target->key != NIL)
			appendStringInfo(&sql,
							 "\nAND NOT EXISTS (SELECT FROM %s AS target WHERE %s);\n"
							 "-- Rows with a NULL key are inserted with its default",
							 target->quoted, keys_match(target));
		appendStringInfoString(&sql, target->key ? "\n" : ";\n");
	}
	return sql.data;
}
