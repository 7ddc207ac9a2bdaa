/* Creates a dataset's table, or adapts it to the step's fields, and replaces its rows. */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "commands/comment.h"
#include "utils/builtins.h"
#include "utils/rls.h"

#include "definition/bind/needs.h"
#include "definition/dataset_field.h"
#include "definition/exec/dataset.h"
#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "registry/created_column.h"
#include "registry/created_relation.h"
#include "registry/owned_table.h"
#include "registry/recognise.h"
#include "writeback/writeback.h"

static OwnedTable
describe_dataset(const RangeVar *name, const Select *rows)
{
	OwnedTable table = {.schema = name->schemaname, .name = name->relname};
	ListCell *cell;

	foreach (cell, rows->columns)
	{
		const Column *column = lfirst(cell);
		OwnedColumn *owned = palloc(sizeof(OwnedColumn));

		/* The collation is left open, so that one that the user has set stays. */
		*owned = (OwnedColumn){.name = short_name(column->name), .type = column->value.storage};
		table.columns = lappend(table.columns, owned);
	}
	return table;
}

static char *
insert_statement(const OwnedTable *table, const Select *rows)
{
	return psprintf("INSERT INTO %s (%s)\nSELECT * FROM %s", owned_table_name(table),
					quote_columns(owned_column_names(table->columns)),
					quote_identifier(rows->name));
}

char *
dataset_sql(const RangeVar *name, const Select *rows)
{
	OwnedTable table = describe_dataset(name, rows);
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "CREATE TABLE IF NOT EXISTS %s;\n", owned_table_sql(&table));
	if (rows->step->dataset.security != NULL)
		appendStringInfo(&sql, "ALTER TABLE %s ENABLE ROW LEVEL SECURITY;\n",
						 owned_table_name(&table));
	appendStringInfo(&sql, "DELETE FROM %s;\n%s;\n", owned_table_name(&table),
					 insert_statement(&table, rows));
	return sql.data;
}

/* The comment is for people. Definitions go by the record. */
static void
comment_on_field(Oid relid, const DatasetField *field)
{
	const Calendar *calendar = &field->calendar;
	List *lines = NIL;

	if (strcmp(field->name, field->column) != 0)
		lines = lappend(lines, unconstify(char *, field->name));
	if (field->is_system)
		lines = lappend(lines, "system field");
	if (calendar->fiscal_month_offset != 0 || calendar->first_day_of_week != 0)
		lines = lappend(
			lines,
			psprintf("fiscal month offset %d, year named by its start %d, first day of week %d",
					 calendar->fiscal_month_offset, calendar->named_by_start,
					 calendar->first_day_of_week));
	comment_on_column(quote_relation(relid),
					  &(OwnedColumn){.name = field->column, .comment = join_strings(lines, "\n")});
}

static bool
same_fields(const List *fields, const List *recorded)
{
	ListCell *cell;

	foreach (cell, recorded)
	{
		const DatasetField *field = lfirst(cell);
		const DatasetField *now = dataset_field_find(fields, field->column);

		if (now == NULL || !dataset_fields_equal(*field, *now) ||
			field->calendar.has_fiscal_year != now->calendar.has_fiscal_year ||
			field->may_be_number != now->may_be_number)
			return false;
	}
	return list_length(fields) == list_length(recorded);
}

/* Most runs change no field. They write nothing here, and so a user's own comment stays. */
static void
record_fields(Oid relid, const Select *rows)
{
	List *recorded = dataset_fields_recorded(relid);
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, rows->columns)
	{
		const Column *column = lfirst(cell);
		DatasetField *field = palloc(sizeof(DatasetField));

		*field = (DatasetField){short_name(column->name), column->name, column->value.is_system,
								column->value.calendar, column->value.may_be_number};
		fields = lappend(fields, field);
		if (!dataset_fields_equal(*field, dataset_field_of(recorded, field->column)))
			comment_on_field(relid, field);
	}
	if (!same_fields(fields, recorded))
	{
		dataset_fields_prune();
		dataset_fields_write(relid, fields);
	}
}

/* We cannot evaluate Salesforce's rule, so no one but the owner reads until there is a policy. */
static void
secure(Oid relid, const char *security)
{
	const char *comment = GetComment(relid, RelationRelationId, 0);

	if (check_enable_rls(relid, InvalidOid, true) == RLS_NONE)
	{
		run_ddl("ALTER TABLE %s ENABLE ROW LEVEL SECURITY", quote_relation(relid));
		ereport(NOTICE, errmsg("only its owner can read dataset %s", quote_relation(relid)),
				errdetail("In Salesforce its rows are restricted by: %s", security),
				errhint("Create a row-level security policy that does the same."));
	}
	if (comment == NULL || strstr(comment, security) == NULL)
		run_ddl("COMMENT ON TABLE %s IS %s", quote_relation(relid), quote_literal_cstr(security));
}

static void
delete_rows(Oid relid)
{
	writeback_check_target(relid);
	if (check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("row-level security would keep old rows in dataset %s", quote_relation(relid)),
			errhint("Let the definition's owner own the table, with NO FORCE ROW LEVEL SECURITY."));

	/* TRUNCATE would block readers, and show older snapshots an empty table. */
	run_ddl("DELETE FROM %s", quote_relation(relid));
}

/* A column with a field's name is the definition's, whoever added it. All others stay. */
static void
claim_columns(const StoredObject *definition, const OwnedTable *table, Oid relid)
{
	List *names = created_column_names(definition, relid, 0);

	created_columns_record_names(definition, relid,
								 list_concat(names, owned_column_names(table->columns)));
}

/* A table that has been adopted may spell a field otherwise, as in "close_date". */
static void
rename_columns_to_fields(const OwnedTable *table, Oid relid)
{
	List *names = owned_column_names(table->columns);
	List *columns = read_columns(relid);
	ListCell *cell, *name;

	foreach (cell, columns)
	{
		const char *column = ((RelationColumn *) lfirst(cell))->name;

		if (find_string(names, column) >= 0)
			continue;
		foreach (name, names)
			if (names_are_alike(column, lfirst(name)) && read_column(relid, lfirst(name)) == NULL)
			{
				run_ddl("ALTER TABLE %s RENAME %s TO %s", quote_relation(relid),
						quote_identifier(column), quote_identifier(lfirst(name)));
				break;
			}
	}
}

uint64
dataset_fill(const StoredObject *definition, const RangeVar *name, Select *rows)
{
	OwnedTable table = describe_dataset(name, rows);
	Oid relid = created_relation_find(definition, table.schema, table.name);
	QueryInputs inputs = {0};
	uint64 count;

	Assert(rows->step->kind == STEP_DATASET && rows->store != NULL);
	if (OidIsValid(relid))
		delete_rows(relid);
	if (!created_table_is_intact(definition, table.schema, table.name, table.columns))
	{
		if (OidIsValid(relid) && dataset_fields_recorded(relid) == NIL)
			rename_columns_to_fields(&table, relid);
		if (OidIsValid(relid))
			claim_columns(definition, &table, relid);
		relid = owned_table_define(definition, &table);
	}
	record_fields(relid, rows);
	if (rows->step->dataset.security != NULL)
		secure(relid, rows->step->dataset.security);
	dataset_mark(definition, relid);

	rowstore_offer(rows->store, &inputs);
	count = query_write(insert_statement(&table, rows), &inputs, NULL, NULL);
	rowstore_end(rows->store);
	return count;
}

/* A dataset is often named after its object, whose rows it must never replace. */
static void
refuse_to_adopt_object(const Definition *definition, Oid relid)
{
	List *needs = definition_needs(definition);
	ListCell *cell;

	foreach (cell, needs)
	{
		const Need *need = lfirst(cell);

		if (!need->is_dataset && need->table.relid == relid)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
					errmsg("a dataset cannot adopt table %s", quote_relation(relid)),
					errdetail("It holds the definition's object \"%s\".", need->table.object),
					errhint("Import the definition again with another \"target_schema\"."));
	}
}

void
dataset_adopt(const Definition *definition, const RangeVar *name, const Select *rows)
{
	Oid relid = created_table_take_over(definition->object, name->schemaname, name->relname);

	if (!OidIsValid(relid))
		return;
	refuse_to_adopt_object(definition, relid);
	ereport(NOTICE, errmsg("dataset \"%s\" takes over table %s", rows->step->dataset.name,
						   quote_relation(relid)));
}
