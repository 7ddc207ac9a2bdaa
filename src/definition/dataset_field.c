/* Reads and writes the table hierroll.dataset_field. */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"

#include "definition/dataset_field.h"
#include "registry/catalog.h"

#define FIELD_COLUMNS                                                                              \
	"column_name, field_name, is_system, fiscal_month_offset, year_named_by_start, first_day_of_week"

static List *
query_fields(const char *sql, Oid relid)
{
	List *rows = catalog_query(sql, psprintf("%u", relid));
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		DatasetField *field = palloc(sizeof(DatasetField));

		*field = (DatasetField){.column = row[0],
								.name = row[1],
								.is_system = text_bool(row[2]),
								.may_be_number = text_bool(row[6]),
								.calendar = {row[3] ? pg_strtoint32(row[3]) : 0, text_bool(row[4]),
											 pg_strtoint32(row[5]), row[3] != NULL}};
		fields = lappend(fields, field);
	}
	return fields;
}

List *
dataset_fields_recorded(Oid relid)
{
	return query_fields("SELECT " FIELD_COLUMNS ", may_be_number FROM hierroll.dataset_field "
						"WHERE relation::oid = $1::oid",
						relid);
}

/* A dataset lacks a record only if it came in a dump without one, and is not yet refilled. */
List *
dataset_fields_read(Oid relid)
{
	List *fields = dataset_fields_recorded(relid);

	if (fields != NIL)
		return fields;
	return query_fields("SELECT " FIELD_COLUMNS ", false FROM hierroll.commented_field "
						"WHERE relation = $1::oid AND is_dataset",
						relid);
}

void
dataset_fields_write(Oid relid, const List *fields)
{
	const char *relation = psprintf("%u", relid);
	ListCell *cell;

	catalog_query("DELETE FROM hierroll.dataset_field WHERE relation::oid = $1::oid", relation);
	foreach (cell, fields)
	{
		const DatasetField *field = lfirst(cell);

		catalog_query(
			"INSERT INTO hierroll.dataset_field (relation, " FIELD_COLUMNS ", may_be_number) "
			"VALUES ($1::oid::hierroll.relation_id, $2, $3, $4::bool, $5::int, $6::bool, $7::int, $8::bool)",
			relation, field->column, field->name, bool_text(field->is_system),
			field->calendar.has_fiscal_year ? psprintf("%d", field->calendar.fiscal_month_offset)
											: NULL,
			bool_text(field->calendar.named_by_start),
			psprintf("%d", field->calendar.first_day_of_week), bool_text(field->may_be_number));
	}
}

/* Any transaction may remove these rows, so none should wait or fail because another does. */
void
dataset_fields_prune(void)
{
	if (IsolationUsesXactSnapshot())
		return;
	catalog_write("DELETE FROM hierroll.dataset_field WHERE id IN ("
				  "SELECT id FROM hierroll.dataset_field "
				  "WHERE NOT EXISTS (SELECT FROM pg_class c WHERE c.oid = relation::oid) "
				  "FOR UPDATE SKIP LOCKED)",
				  NULL, NULL, NULL);
}

const DatasetField *
dataset_field_find(const List *fields, const char *column)
{
	ListCell *cell;

	foreach (cell, fields)
		if (strcmp(((DatasetField *) lfirst(cell))->column, column) == 0)
			return lfirst(cell);
	return NULL;
}

DatasetField
dataset_field_of(const List *fields, const char *column)
{
	const DatasetField *field = dataset_field_find(fields, column);

	return field != NULL ? *field : (DatasetField){.column = column, .name = column};
}

/* A year that starts in January has one name, whichever of its ends gives it. */
bool
dataset_fields_equal(DatasetField a, DatasetField b)
{
	return strcmp(a.name, b.name) == 0 && a.is_system == b.is_system &&
		   a.calendar.fiscal_month_offset == b.calendar.fiscal_month_offset &&
		   a.calendar.first_day_of_week == b.calendar.first_day_of_week &&
		   (a.calendar.named_by_start == b.calendar.named_by_start ||
			a.calendar.fiscal_month_offset == 0);
}
