#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "definition/bind/select.h"
#include "definition/bind/table_search.h"
#include "pg/quote.h"

SqlValue
sql_of_column(Column *column, const char *alias)
{
	SqlValue value = column->value;

	value.sql = psprintf("%s.%s", alias, column->quoted);
	value.uses = list_make1(column);
	return value;
}

SqlValue
sql_of_operand(Operand operand, List *uses)
{
	return (SqlValue){.sql = operand.is_integer ? psprintf("%s::bigint", operand.sql) : operand.sql,
					  .type = operand.type,
					  .storage = operand.is_integer ? INT8OID : value_type_oid(operand.type),
					  .calendar = operand.type == VALUE_DATE || operand.type == VALUE_DATETIME
									  ? operand.calendar
									  : (Calendar){0},
					  .uses = uses};
}

Operand
sql_operand(SqlValue value)
{
	value = sql_plain(value);
	return (Operand){value.sql, value.type, is_integer_type(value.storage), value.calendar};
}

SqlValue
sql_row_number(void)
{
	return (SqlValue){.sql = "row_number() OVER ()", .type = VALUE_NUMBER, .storage = INT8OID};
}

SqlValue
sql_convert(SqlValue value, ValueType type, const char *place)
{
	Declaration declaration = {.type = type};

	if (type == VALUE_TEXT && is_integer_type(value.storage))
		value.type = VALUE_TEXT;
	if (value.type == type)
		return value;
	return sql_of_operand(operand_convert(sql_operand(value), &declaration, place), value.uses);
}

SqlValue
sql_cast(SqlValue value, Oid storage)
{
	if (value.storage != storage)
		value.sql = psprintf("%s::%s", value.sql, format_type_be(storage));
	value.storage = storage;
	return value;
}

SqlValue
sql_plain(SqlValue value)
{
	return value.type == VALUE_TEXT ? sql_cast(value, TEXTOID) : value;
}

static SqlValue
sql_collate(SqlValue value, const char *collation)
{
	if (value.storage == TEXTOID || value.storage == TEXTARRAYOID)
		value.sql = psprintf("(%s COLLATE \"%s\")", value.sql, collation);
	return value;
}

SqlValue
sql_sortable(SqlValue value)
{
	return sql_collate(value, "C");
}

SqlValue
sql_default_collation(SqlValue value)
{
	return sql_collate(value, "default");
}

ValueType
sql_common_type(SqlValue a, SqlValue b)
{
	/* Where a document declares no types, an integer column may well hold ids. */
	if (is_integer_type(a.storage) && b.type != VALUE_NUMBER)
		a.type = VALUE_TEXT;
	if (is_integer_type(b.storage) && a.type != VALUE_NUMBER)
		b.type = VALUE_TEXT;

	if (a.type == b.type || (b.type == VALUE_DATE && a.type == VALUE_DATETIME) ||
		(b.type == VALUE_TEXT && a.type == VALUE_MULTI))
		return a.type;
	if ((a.type == VALUE_DATE && b.type == VALUE_DATETIME) ||
		(a.type == VALUE_TEXT && b.type == VALUE_MULTI))
		return b.type;
	return VALUE_UNKNOWN;
}

void
sql_unify_storage(SqlValue *a, SqlValue *b)
{
	Oid storage = value_type_oid(a->type);

	if (a->storage == b->storage)
		return;
	if (is_integer_type(a->storage) && is_integer_type(b->storage))
		storage = INT8OID;
	*a = sql_cast(*a, storage);
	*b = sql_cast(*b, storage);
}

char *
sql_equal(SqlValue a, SqlValue b)
{
	/* A bare operator is safe only where pg_catalog has one for exactly these types. */
	if (a.storage == TEXTARRAYOID)
		return quote_equality(a.sql, b.sql, TEXTARRAYOID);
	if (!is_integer_type(a.storage) || !is_integer_type(b.storage))
		sql_unify_storage(&a, &b);
	return psprintf("%s = %s", a.sql, b.sql);
}

SqlValue
sql_apply(const char *format, SqlValue argument, ValueType type, Oid storage)
{
	return (SqlValue){.sql = psprintf(format, argument.sql),
					  .type = type,
					  .storage = storage,
					  .calendar = type == argument.type ? argument.calendar : (Calendar){0},
					  .uses = argument.uses};
}

static uint32
hash_of(const char *name)
{
	return hash_bytes((const unsigned char *) name, strlen(name));
}

Column *
select_find(const Select *select, const char *name)
{
	uint32 hash = hash_of(name);
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, select->columns)
	{
		Column *column = lfirst(cell);

		if (column->hash == hash && strcmp(column->name, name) == 0)
			return column;
	}
	return NULL;
}

void
refuse_too_many_fields(const Step *step)
{
	ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg("node \"%s\" has more than %d fields", step->name, MAX_NODE_FIELDS),
			errhint("Drop the fields that are not needed with a slice."));
}

static Column *
append_column(Select *select, Column column)
{
	Column *copy = palloc(sizeof(Column));

	if (list_length(select->columns) >= MAX_NODE_FIELDS)
		refuse_too_many_fields(select->step);
	*copy = column;
	select->columns = lappend(select->columns, copy);
	return copy;
}

Column *
select_add(Select *select, const char *name, SqlValue value)
{
	if (name[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("node \"%s\" has a field without a name", select->step->name),
				errhint("Name it."));
	if (select_find(select, name) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg("node \"%s\" has two fields named \"%s\"", select->step->name, name),
				errhint("Give one of them another alias."));
	return append_column(select, (Column){.name = name,
										  .quoted = quote_identifier(short_name(name)),
										  .hash = hash_of(name),
										  .value = value});
}

Column *
select_put(Select *select, const char *name, SqlValue value)
{
	Column *column = select_find(select, name);

	if (column == NULL)
		column = select_add(select, name, value);
	column->origin = NULL;
	column->value = value;
	return column;
}

Column *
select_add_spare(Select *select, const char *name, SqlValue value)
{
	const char *spare = name;

	for (int n = list_length(select->columns); select_find(select, spare) != NULL; n++)
		spare = psprintf("%s %d", name, n);
	return select_add(select, spare, value);
}

Column *
select_pass(Select *select, Column *origin, const char *alias)
{
	Column column = {.name = origin->name,
					 .quoted = origin->quoted,
					 .hash = origin->hash,
					 .value = origin->value,
					 .origin = origin,
					 .origin_alias = alias};

	column.value.sql = NULL;
	column.value.uses = NIL;
	return append_column(select, column);
}

void
select_pass_all(Select *select, const Select *input, const char *alias)
{
	ListCell *cell;

	foreach (cell, input->columns)
		select_pass(select, lfirst(cell), alias);
}

char *
select_use(Select *select, SqlValue value)
{
	select->uses = list_concat(select->uses, value.uses);
	return unconstify(char *, value.sql);
}

char *
select_read(Select *select, Select *input, const char *alias)
{
	select->inputs = lappend(select->inputs, input);
	return psprintf("%s %s", quote_identifier(input->name), alias);
}

void
select_free_rows(Select *select)
{
	tuplestore_end(select->rows);
	MemoryContextDelete(select->memory);
	select->rows = NULL;
}

static void
print_columns(StringInfo sql, const Select *select, int arm)
{
	const char *separator = " ";
	ListCell *cell;

	appendStringInfo(sql, "SELECT%s", select->distinct ? select->distinct : "");
	foreach (cell, select->columns)
	{
		const Column *column = lfirst(cell);

		if (!column->is_needed)
			continue;
		if (column->origin != NULL)
			appendStringInfo(sql, "%s%s.%s", separator, column->origin_alias, column->quoted);
		else
			appendStringInfo(sql, "%s%s AS %s", separator,
							 column->arms ? (char *) list_nth(column->arms, arm)
										  : column->value.sql,
							 column->quoted);
		separator = ",\n       ";
	}
}

void
select_print(StringInfo sql, const Select *select)
{
	ListCell *cell;

	if (select->clauses != NULL)
	{
		print_columns(sql, select, 0);
		appendStringInfo(sql, "\n%s", select->clauses);
		return;
	}
	foreach (cell, select->inputs)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoString(sql, "\nUNION ALL\n");
		print_columns(sql, select, foreach_current_index(cell));
		appendStringInfo(sql, "\nFROM %s s", quote_identifier(((Select *) lfirst(cell))->name));
	}
}
