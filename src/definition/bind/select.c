/* Builds a Select column by column, and prints it. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "definition/bind/select.h"
#include "definition/bind/table_search.h"

SqlValue
sql_of_column(Column *column, const char *alias)
{
	SqlValue value = column->value;

	value.sql = psprintf("%s.%s", alias, column->quoted);
	value.uses = list_make1(column);
	return sql_without_blanks(value);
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
	Assert(input->number < select->number);
	select->inputs = lappend(select->inputs, input);
	return psprintf("%s %s", quote_identifier(input->name), alias);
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
		Assert(column->origin == NULL || column->origin->is_needed);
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
