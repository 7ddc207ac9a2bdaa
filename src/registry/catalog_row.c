/* Writes the statements for a catalog table whose columns are the fields of a struct. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/catalog_row.h"

static char *
column_list(const RowLayout *layout)
{
	List *columns = NIL;

	for (int i = 0; i < layout->count; i++)
		columns = lappend(columns, unconstify(char *, layout->fields[i].column));
	return join_strings(columns, ", ");
}

static char *
key_list(const RowLayout *layout)
{
	return layout->has_name ? psprintf("object_id, %s", layout->fields[0].column) : "object_id";
}

List *
catalog_rows_read(const RowLayout *layout, const StoredObject *object, const char *further)
{
	return catalog_query(psprintf("SELECT %s, %s FROM %s WHERE object_id = $1::int ORDER BY %s",
								  column_list(layout), further, layout->table, key_list(layout)),
						 object->id_text);
}

char **
catalog_row_load(const RowLayout *layout, char **row, void *into)
{
	for (int i = 0; i < layout->count; i++)
	{
		void *field = (char *) into + layout->fields[i].offset;

		if (layout->fields[i].type == ROW_FIELD_TEXT)
			*(const char **) field = row[i];
		else if (layout->fields[i].type == ROW_FIELD_BOOL)
			*(bool *) field = text_bool(row[i]);
		else
			*(int *) field = pg_strtoint32(row[i]);
	}
	return row + layout->count;
}

static const char *
field_text(const RowField *field, const void *from)
{
	const void *value = (const char *) from + field->offset;

	if (field->type == ROW_FIELD_TEXT)
		return *(const char *const *) value;
	if (field->type == ROW_FIELD_BOOL)
		return bool_text(*(const bool *) value);
	return psprintf("%d", *(const int *) value);
}

int
catalog_row_save(const RowLayout *layout, const StoredObject *object, const void *from)
{
	static const char *const casts[] = {
		[ROW_FIELD_TEXT] = "", [ROW_FIELD_BOOL] = "::bool", [ROW_FIELD_INT] = "::int"};
	const char **params = palloc((layout->count + 1) * sizeof(char *));
	List *values = NIL;
	List *changes = NIL;
	int greatest = 0;
	List *rows;

	params[0] = object->id_text;
	for (int i = 0; i < layout->count; i++)
	{
		const RowField *field = &layout->fields[i];

		params[i + 1] = field_text(field, from);
		values = lappend(values, psprintf("$%d%s", i + 2, casts[field->type]));
		changes =
			lappend(changes, psprintf("CASE WHEN %s IS DISTINCT FROM %s THEN %d ELSE 0 END",
									  field->column, (char *) llast(values), field->importance));
		greatest = Max(greatest, field->importance);
	}

	/* The SELECT sees the row as it was before the statement. */
	rows = catalog_query_with(
		psprintf("WITH saved AS (INSERT INTO %1$s (object_id, %2$s) VALUES ($1::int, %3$s) "
				 "ON CONFLICT (%4$s) DO UPDATE SET (%2$s) = ROW(%3$s)) "
				 "SELECT GREATEST(%5$s) FROM %1$s WHERE (%4$s) = (%6$s)",
				 layout->table, column_list(layout), join_strings(values, ", "), key_list(layout),
				 join_strings(changes, ", "), layout->has_name ? "$1::int, $2" : "$1::int"),
		params, layout->count + 1);
	return rows ? pg_strtoint32(((char **) linitial(rows))[0]) : greatest;
}
