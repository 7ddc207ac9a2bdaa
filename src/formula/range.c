/* Ranges of dates: whole days and periods, SOQL's date literals and SAQL's bracketed ranges. */
#include "postgres.h"

#include "formula/calendar.h"
#include "formula/pattern.h"
#include "formula/tree.h"
#include "pg/strings.h"

#define MAX_PERIODS 999999
#define MAX_MILLISECOND_DIGITS 15
#define FIRST_MILLISECOND INT64CONST(-62135596800000)
#define LAST_MILLISECOND INT64CONST(253402300799999)

/* The start of the period that lies `count` units from the present one. */
static Formula *
period_start(Position at, const DateUnit *unit, int count)
{
	return make_call(
		at, "period start",
		list_make2(make_constant(at, VALUE_TEXT, unit->name), make_integer(at, count)));
}

static Formula *
make_range(Position at, const char *text, Formula *start, Formula *after)
{
	return make_formula(FORMULA_RANGE, at, text, list_make2(start, after));
}

/* Up to six digits and nothing else; -1 otherwise. */
static int
read_count(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits > 0 && digits <= 6 && text[digits] == '\0' ? atoi(text) : -1;
}

static bool
skip_prefix(const char **text, const char *prefix)
{
	if (pg_strncasecmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static const char *
spell_out(const char *word)
{
	static const char *const synonyms[][2] = {
		{"TODAY", "THIS_DAY"},
		{"YESTERDAY", "LAST_DAY"},
		{"TOMORROW", "NEXT_DAY"},
		{"LAST_90_DAYS", "LAST_N_DAYS:90"},
		{"NEXT_90_DAYS", "NEXT_N_DAYS:90"},
	};

	for (int i = 0; i < lengthof(synonyms); i++)
		if (pg_strcasecmp(word, synonyms[i][0]) == 0)
			return synonyms[i][1];
	return word;
}

Formula *
soql_date_range(Position at, const char *word)
{
	List *parts = value_split(spell_out(word), ':');
	const char *name = linitial(parts);
	int count = 1, first, after;
	bool counted = list_length(parts) == 2, with_today = false;
	size_t length = strlen(name);
	const DateUnit *unit;

	if (counted)
		count = read_count(trim_space(lsecond(parts), strlen(lsecond(parts))));
	if (count < 0 || list_length(parts) > 2)
		return NULL;

	if (skip_prefix(&name, counted ? "LAST_N_" : "LAST_"))
	{
		first = -count;
		after = 0;
		with_today = counted;
	}
	else if (skip_prefix(&name, counted ? "NEXT_N_" : "NEXT_"))
	{
		first = 1;
		after = count + 1;
	}
	else if (!counted && skip_prefix(&name, "THIS_"))
	{
		first = 0;
		after = 1;
	}
	else if (counted && length > 6 && pg_strcasecmp(name + length - 4, "_AGO") == 0 &&
			 skip_prefix(&name, "N_"))
	{
		name = pnstrdup(name, length - 6);
		first = -count;
		after = first + 1;
	}
	else
		return NULL;

	if ((unit = date_unit_find(name)) == NULL)
		return NULL;

	/* LAST_N_DAYS runs through today; the longer units stop before the present one. */
	if (with_today && unit->seconds == SECS_PER_DAY)
		after = 1;
	return make_range(at, word, period_start(at, unit, first), period_start(at, unit, after));
}

/* The words of a phrase, with each sign a word of its own. */
static List *
phrase_words(const char *text)
{
	List *words = NIL;

	while (*(text += strspn(text, " \t\r\n")) != '\0')
	{
		size_t length = Max(strcspn(text, " \t\r\n+-"), 1);

		words = lappend(words, pnstrdup(text, length));
		text += length;
	}
	return words;
}

static bool
word_is(List *words, int index, const char *word)
{
	return index < list_length(words) && pg_strcasecmp(list_nth(words, index), word) == 0;
}

/* "current month", "2 years ago" or "3 days ahead", perhaps with "+ 1 day"; NULL otherwise. */
static Formula *
relative_bound(Position at, const char *phrase, bool is_end)
{
	List *words = phrase_words(phrase);
	int used = word_is(words, 0, "current") ? 2 : 3;
	const DateUnit *unit;
	Formula *bound;
	int count;

	if (list_length(words) != used && list_length(words) != used + 3)
		return NULL;
	count = used == 2 ? 0 : read_count(linitial(words));
	if (count < 0 || (unit = date_unit_find(lsecond(words))) == NULL ||
		(used == 3 && !word_is(words, 2, "ago") && !word_is(words, 2, "ahead")))
		return NULL;
	bound = period_start(at, unit, (word_is(words, 2, "ago") ? -count : count) + is_end);
	if (list_length(words) == used)
		return bound;

	count = read_count(list_nth(words, used + 1));
	if (count < 0 || (unit = date_unit_find(llast(words))) == NULL ||
		(!word_is(words, used, "+") && !word_is(words, used, "-")))
		return NULL;
	if (word_is(words, used, "-"))
		count = -count;
	return make_call(at, "shift date",
					 list_make4(bound, make_integer(at, count), make_integer(at, unit->months),
								make_integer(at, unit->seconds)));
}

/* A day given as [year, month, day]; an empty list is an open end. */
static Formula *
fixed_bound(Position at, const Formula *day, bool is_end)
{
	Formula *date;

	if (day->kind != FORMULA_LIST || (day->arguments != NIL && list_length(day->arguments) != 3))
		formula_error(day->at, ERRCODE_SYNTAX_ERROR, "syntax error: expected [year, month, day]",
					  NULL);
	if (day->arguments == NIL)
		return make_constant(at, VALUE_UNKNOWN, NULL);
	date = make_call(day->at, "date", day->arguments);
	return is_end ? make_call(at, "+", list_make2(date, make_integer(at, 1))) : date;
}

static Formula *
saql_bound(Position at, const Formula *end, bool is_end)
{
	Formula *bound;

	if (end == NULL)
		return make_constant(at, VALUE_UNKNOWN, NULL);
	if (end->kind == FORMULA_LIST)
		return fixed_bound(at, end, is_end);
	if (end->type != VALUE_TEXT || (bound = relative_bound(end->at, end->text, is_end)) == NULL)
		formula_error(end->at, ERRCODE_SYNTAX_ERROR, "syntax error: expected a relative date",
					  "Write \"current month\", \"2 years ago\" or \"3 days ahead\".");
	return bound;
}

Formula *
saql_date_range(Position at, const Formula *first, const Formula *last)
{
	return make_range(at, NULL, saql_bound(at, first, false), saql_bound(at, last, true));
}

Formula *
saql_fixed_range(Position at, List *arguments)
{
	if (list_length(arguments) != 2)
		formula_error(at, ERRCODE_SYNTAX_ERROR, "syntax error: dateRange takes two days",
					  "Write dateRange([2024, 1, 1], [2024, 12, 31]).");
	return make_range(at, NULL, fixed_bound(at, linitial(arguments), false),
					  fixed_bound(at, lsecond(arguments), true));
}

Formula *
formula_period(Dialect dialect, const DateUnit *unit, int count, const char *place)
{
	Position at = position_at_place(dialect, place);

	count = Max(Min(count, MAX_PERIODS), -MAX_PERIODS);
	return make_range(at, NULL, period_start(at, unit, count), period_start(at, unit, count + 1));
}

/* Takes only the years from 1 to 9999. */
static bool
read_milliseconds(const char *text, TimestampTz *moment)
{
	const char *digits = text + (*text == '-');
	size_t count = strspn(digits, "0123456789");
	int64 milliseconds;

	if (count == 0 || count > MAX_MILLISECOND_DIGITS || digits[count] != '\0')
		return false;
	milliseconds = strtoll(text, NULL, 10);
	*moment = milliseconds * 1000 - (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY;
	return milliseconds >= FIRST_MILLISECOND && milliseconds <= LAST_MILLISECOND;
}

Formula *
formula_day(Dialect dialect, const char *text, bool is_date, const char *place)
{
	Position at = position_at_place(dialect, place);
	TimestampTz moment;
	Formula *day, *range;

	if (!read_milliseconds(text, &moment) && !(is_date && pattern_read_date(text, "", &moment)))
		return NULL;
	if (!is_date && moment % USECS_PER_DAY != 0)
		return NULL;
	day = make_constant(at, VALUE_DATE, pattern_write_date(moment, "yyyy-MM-dd"));
	range = make_range(at, is_date ? NULL : text, day,
					   make_call(at, "+", list_make2(day, make_integer(at, 1))));
	range->may_be_text = !is_date;
	return range;
}
