/* Names the types of values, and reads values from text as users write them. */
#include "postgres.h"

#include <ctype.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "formula/pattern.h"
#include "formula/value.h"
#include "pg/strings.h"

/* Well inside what numeric holds, so that reading a number never fails. */
#define MAX_NUMBER_DIGITS 1000
#define MAX_EXPONENT_DIGITS 3

/* Salesforce's own example writes a date variable in this way. */
#define DAY_FIRST "dd-MM-yyyy"

static const struct
{
	const char *name;
	Oid oid;
	const char *hint;
} types[] = {
	[VALUE_UNKNOWN] = {"null", TEXTOID},
	[VALUE_TEXT] = {"text", TEXTOID},
	[VALUE_NUMBER] = {"number", NUMERICOID, "Write a number as -1234.5, without separators."},
	[VALUE_BOOLEAN] = {"boolean", BOOLOID, "Write true or false."},
	[VALUE_DATE] = {"date", DATEOID, "Write a date as 2024-03-31."},
	[VALUE_DATETIME] = {"date-time", TIMESTAMPTZOID, "Write a date-time as 2024-03-31T14:30:00Z."},
	[VALUE_MULTI] = {"multi-value", TEXTARRAYOID},
};

const char *
value_type_name(ValueType type)
{
	return types[type].name;
}

Oid
value_type_oid(ValueType type)
{
	return types[type].oid;
}

const char *
value_hint(ValueType type)
{
	return types[type].hint;
}

List *
value_split(const char *text, char separator)
{
	List *parts = NIL;

	for (const char *end; (end = strchr(text, separator)) != NULL; text = end + 1)
		parts = lappend(parts, pnstrdup(text, end - text));
	return lappend(parts, pstrdup(text));
}

List *
value_split_list(const char *text)
{
	List *parts = value_split(text, ',');
	ListCell *cell;

	foreach (cell, parts)
		lfirst(cell) = trim_space(lfirst(cell), strlen(lfirst(cell)));
	return list_length(parts) == 1 && *(char *) linitial(parts) == '\0' ? NIL : parts;
}

static size_t
skip_digits(const char **text)
{
	size_t count = strspn(*text, "0123456789");

	*text += count;
	return count;
}

/* Stricter than numeric's own input, which takes NaN and, in some versions, 0x10 and 1_000. */
static bool
is_number(const char *text)
{
	size_t digits;

	text += *text == '-' || *text == '+';
	digits = skip_digits(&text);
	if (*text == '.')
	{
		text++;
		digits += skip_digits(&text);
	}
	if (digits == 0 || digits > MAX_NUMBER_DIGITS)
		return false;
	if (*text == 'e' || *text == 'E')
	{
		text += text[1] == '-' || text[1] == '+' ? 2 : 1;
		digits = skip_digits(&text);
		if (digits == 0 || digits > MAX_EXPONENT_DIGITS)
			return false;
	}
	return *text == '\0';
}

bool
value_try_text(const char *text, ValueType type, Datum *value)
{
	const char *trimmed = trim_space(text, strlen(text));
	TimestampTz moment;
	bool truth;

	switch (type)
	{
		case VALUE_NUMBER:
			if (!is_number(trimmed))
				return false;
			*value = DirectFunctionCall3(numeric_in, CStringGetDatum(trimmed),
										 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
			return true;
		case VALUE_BOOLEAN:
			if (!parse_bool(trimmed, &truth))
				return false;
			*value = BoolGetDatum(truth);
			return true;
		case VALUE_DATE:
		case VALUE_DATETIME:
			if (!pattern_read_date(trimmed, "", &moment))
				return false;
			*value = TimestampTzGetDatum(moment);
			if (type == VALUE_DATE)
				*value = DirectFunctionCall1(timestamp_date, *value);
			return true;
		case VALUE_MULTI:
			*value = strings_to_array(value_split_list(text));
			return true;
		default:
			*value = CStringGetTextDatum(text);
			return true;
	}
}

void
value_error(const char *text, ValueType type, const char *where)
{
	ereport(ERROR,
			errcode(value_is_date(type) ? ERRCODE_INVALID_DATETIME_FORMAT
										: ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("\"%s\" is not a %s %s", text, value_type_name(type), where),
			errhint("%s", value_hint(type)));
}

Datum
value_from_text(const char *text, ValueType type, const char *place, bool *isnull)
{
	Datum value = 0;
	TimestampTz day;

	if (value_is_date(type) && strlen(text) == strlen(DAY_FIRST) && text[2] == '-' &&
		pattern_read_date(text, DAY_FIRST, &day))
		text = pattern_write_date(day, "yyyy-MM-dd");
	*isnull = type != VALUE_TEXT && *trim_space(text, strlen(text)) == '\0';
	if (!*isnull && !value_try_text(text, type, &value))
		value_error(text, type, psprintf("in %s", place));
	return value;
}
