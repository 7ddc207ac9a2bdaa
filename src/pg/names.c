/* Reads the names of schemas and tables that users pass as text. */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/varlena.h"

#include "pg/compat.h"
#include "pg/names.h"

/* Returns NIL unless the text is a name of at most so many parts, none of them empty. */
static List *
split_name(const char *text, int most_parts)
{
	List *parts;
	ListCell *cell;

	if (!SplitIdentifierString(pstrdup(text), '.', &parts) || list_length(parts) > most_parts)
		return NIL;
	foreach (cell, parts)
		if (*(char *) lfirst(cell) == '\0')
			return NIL;
	return parts;
}

static NORETURN void
raise_invalid_name(const char *text, const char *argument)
{
	ereport(
		ERROR, errcode(ERRCODE_INVALID_NAME),
		errmsg("invalid argument \"%s\": \"%s\" is not a valid name", argument, text),
		errhint("Write the name as in SQL, in double quotes if it has capitals, spaces or dots."));
}

char *
schema_argument(const char *text, const char *argument)
{
	List *parts;

	if (text == NULL)
		return NULL;
	parts = split_name(text, 1);
	if (parts == NIL)
		raise_invalid_name(text, argument);
	return linitial(parts);
}

RangeVar *
parse_table_name(const char *text, const char *schema)
{
	List *parts = split_name(text, 2);

	if (parts == NIL)
		return NULL;
	return makeRangeVar(list_length(parts) == 2 ? linitial(parts) : pstrdup(schema), llast(parts),
						-1);
}

RangeVar *
table_argument(const char *text, const char *schema, const char *argument)
{
	RangeVar *table = parse_table_name(text, schema);

	if (table == NULL)
		raise_invalid_name(text, argument);
	return table;
}
