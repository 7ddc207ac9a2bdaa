#include "postgres.h"

#include "lib/stringinfo.h"

#include "pg/strings.h"

char *
join_strings(const List *strings, const char *separator)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach (cell, strings)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoString(&text, separator);
		appendStringInfoString(&text, lfirst(cell));
	}
	return text.data;
}

int
find_string(const List *strings, const char *string)
{
	ListCell *cell;

	foreach (cell, strings)
		if (strcmp(lfirst(cell), string) == 0)
			return foreach_current_index(cell);
	return -1;
}

static int
compare_strings(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

void
sort_strings(List *strings)
{
	list_sort(strings, compare_strings);
}
