/* Tells record ids from other text, and converts between their two forms. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "formula/id_form.h"
#include "pg/compat.h"
#include "pg/strings.h"

#define SUFFIX_LENGTH (LONG_ID_LENGTH - SHORT_ID_LENGTH)
#define GROUP_LENGTH (SHORT_ID_LENGTH / SUFFIX_LENGTH)

static bool
is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

static void
write_suffix(const char *id, char *suffix)
{
	for (int group = 0; group < SUFFIX_LENGTH; group++)
	{
		int capitals = 0;

		for (int i = 0; i < GROUP_LENGTH; i++)
			capitals |= is_capital(id[GROUP_LENGTH * group + i]) << i;
		suffix[group] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"[capitals];
	}
}

/* An id is padded with zeros, so a word of that length is none. */
bool
is_short_id(const char *text, size_t length)
{
	bool has_digit = false;

	if (length != SHORT_ID_LENGTH)
		return false;
	for (int i = 0; i < SHORT_ID_LENGTH; i++)
		if (text[i] >= '0' && text[i] <= '9')
			has_digit = true;
		else if (!is_capital(pg_ascii_toupper(text[i])))
			return false;
	return has_digit;
}

bool
is_long_id(const char *text, size_t length)
{
	char suffix[SUFFIX_LENGTH];

	if (length != LONG_ID_LENGTH || !is_short_id(text, SHORT_ID_LENGTH))
		return false;
	write_suffix(text, suffix);
	return memcmp(suffix, text + SHORT_ID_LENGTH, SUFFIX_LENGTH) == 0;
}

bool
is_long_empty_id(const text *value)
{
	return VARSIZE_ANY_EXHDR(value) == LONG_ID_LENGTH &&
		   memcmp(VARDATA_ANY(value), EMPTY_ID "AAA", LONG_ID_LENGTH) == 0;
}

void
id_forms_note(IdForms *forms, const text *value)
{
	forms->has_short =
		forms->has_short || is_short_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
	forms->has_long = forms->has_long || is_long_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
}

static char *
long_form(const char *short_id)
{
	char *id = palloc0(LONG_ID_LENGTH + 1);

	memcpy(id, short_id, SHORT_ID_LENGTH);
	write_suffix(id, id + SHORT_ID_LENGTH);
	return id;
}

char *
other_id_form(const char *text)
{
	if (is_short_id(text, strlen(text)))
		return long_form(text);
	return is_long_id(text, strlen(text)) ? pnstrdup(text, SHORT_ID_LENGTH) : NULL;
}

SQL_FUNCTION(hierroll_formula_long_id);
Datum
hierroll_formula_long_id(PG_FUNCTION_ARGS)
{
	text *value = PG_GETARG_TEXT_PP(0);

	if (!is_short_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)))
		PG_RETURN_TEXT_P(value);
	PG_RETURN_TEXT_P(cstring_to_text(long_form(VARDATA_ANY(value))));
}

SQL_FUNCTION(hierroll_formula_short_id);
Datum
hierroll_formula_short_id(PG_FUNCTION_ARGS)
{
	text *value = PG_GETARG_TEXT_PP(0);

	if (!is_long_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)))
		PG_RETURN_TEXT_P(value);
	PG_RETURN_TEXT_P(cstring_to_text_with_len(VARDATA_ANY(value), SHORT_ID_LENGTH));
}

SQL_FUNCTION(hierroll_formula_id_forms);
Datum
hierroll_formula_id_forms(PG_FUNCTION_ARGS)
{
	List *values = strings_from_array(PG_GETARG_DATUM(0));
	int count = list_length(values);

	for (int i = 0; i < count; i++)
	{
		char *other = list_nth(values, i) != NULL ? other_id_form(list_nth(values, i)) : NULL;

		CHECK_FOR_INTERRUPTS();
		if (other != NULL)
			values = lappend(values, other);
	}
	return strings_to_array(values);
}
