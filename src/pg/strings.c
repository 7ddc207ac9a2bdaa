/* Small helpers for C strings and lists of them. */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "parser/scansup.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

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

List *
append_unique_string(List *strings, const char *string)
{
	if (find_string(strings, string) >= 0)
		return strings;
	return lappend(strings, unconstify(char *, string));
}

bool
strings_include(const List *strings, const List *some)
{
	ListCell *cell;

	foreach (cell, some)
		if (find_string(strings, lfirst(cell)) < 0)
			return false;
	return true;
}

bool
strings_equal(const List *one, const List *other)
{
	ListCell *a;
	ListCell *b;

	forboth (a, one, b, other)
		if (strcmp(lfirst(a), lfirst(b)) != 0)
			return false;
	return list_length(one) == list_length(other);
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

Datum
strings_to_array(const List *strings)
{
	ArrayBuildState *array = initArrayResult(TEXTOID, CurrentMemoryContext, false);
	ListCell *cell;

	foreach (cell, strings)
	{
		const char *string = lfirst(cell);

		accumArrayResult(array, string ? CStringGetTextDatum(string) : (Datum) 0, string == NULL,
						 TEXTOID, CurrentMemoryContext);
	}
	return makeArrayResult(array, CurrentMemoryContext);
}

List *
strings_from_array(Datum array)
{
	List *strings = NIL;
	Datum *texts;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &texts, &nulls,
					  &count);
	for (int i = 0; i < count; i++)
		strings = lappend(strings, nulls[i] ? NULL : TextDatumGetCString(texts[i]));
	return strings;
}

char *
strings_to_array_literal(const List *strings)
{
	return OidOutputFunctionCall(F_ARRAY_OUT, strings_to_array(strings));
}

List *
strings_from_array_literal(const char *literal)
{
	return strings_from_array(OidInputFunctionCall(F_ARRAY_IN, pstrdup(literal), TEXTOID, -1));
}

char *
trim_space(const char *text, size_t length)
{
	for (; length > 0 && scanner_isspace(*text); length--)
		text++;
	while (length > 0 && scanner_isspace(text[length - 1]))
		length--;
	return pnstrdup(text, length);
}

void
append_grouped_digits(StringInfo out, const char *digits, int count, int group)
{
	for (int i = 0; i < count; i++)
	{
		if (group > 0 && i > 0 && (count - i) % group == 0)
			appendStringInfoChar(out, ',');
		appendStringInfoChar(out, digits[i]);
	}
}
