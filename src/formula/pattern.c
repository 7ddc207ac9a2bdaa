/* Reads and writes dates, and writes numbers, by Java patterns. */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "formula/calendar.h"
#include "formula/pattern.h"
#include "pg/compat.h"
#include "pg/strings.h"

#define DATE_LETTERS "yMdHhmsSaEXZ"
#define FRACTION_DIGITS 6
#define ISO_DATE "yyyy-MM-dd"

static const char *const half_day_names[] = {"AM", "PM", NULL};

/* PostgreSQL exports only the short names, so to_char is asked once for the full ones. */
static const char *const *
month_names(void)
{
	static const char *names[MONTHS_PER_YEAR + 1];

	if (names[MONTHS_PER_YEAR - 1] != NULL)
		return names;
	for (int month = 0; month < MONTHS_PER_YEAR; month++)
	{
		Timestamp day = (date2j(2000, month + 1, 1) - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;
		Datum name = DirectFunctionCall2(timestamp_to_char, TimestampGetDatum(day),
										 CStringGetTextDatum("FMMonth"));

		names[month] = MemoryContextStrdup(TopMemoryContext, TextDatumGetCString(name));
	}
	return names;
}

/* A piece of a date pattern is a run of one letter or, with a width of 0, one literal byte. */
typedef struct Piece
{
	char letter;
	int width;
} Piece;

typedef struct PatternCursor
{
	const char *next;
	bool in_quotes;
} PatternCursor;

static bool
next_piece(PatternCursor *cursor, Piece *piece)
{
	CHECK_FOR_INTERRUPTS();
	if (cursor->next[0] == '\'' && cursor->next[1] != '\'')
	{
		cursor->in_quotes = !cursor->in_quotes;
		cursor->next++;
	}
	*piece = (Piece){*cursor->next, 0};
	if (piece->letter == '\0')
		return false;

	/* Real files leave ISO's T unquoted. */
	if (cursor->in_quotes || IS_HIGHBIT_SET(piece->letter) ||
		!isalpha((unsigned char) piece->letter) || piece->letter == 'T')
		cursor->next += piece->letter == '\'' ? 2 : 1;
	else
		for (; *cursor->next == piece->letter; cursor->next++)
			piece->width++;
	return true;
}

char
pattern_unknown_letter(const char *pattern)
{
	PatternCursor cursor = {pattern};
	Piece piece;

	while (next_piece(&cursor, &piece))
		if (piece.width > 0 && strchr(DATE_LETTERS, piece.letter) == NULL)
			return piece.letter;
	return 0;
}

static NORETURN void
unknown_letter(char letter, const char *pattern)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("unknown letter \"%c\" in date pattern \"%s\"", letter, pattern),
			errhint("Put literal text in single quotes."));
}

typedef struct DateReader
{
	const char *next;
	struct pg_tm parts;
	int microseconds;
	int zone;	  /* seconds east of UTC */
	int half_day; /* 0, 1, or -1 if the text does not say */
} DateReader;

static bool
read_char(DateReader *reader, char wanted)
{
	if (*reader->next != wanted)
		return false;
	reader->next++;
	return true;
}

static bool
read_digits(DateReader *reader, int fewest, int most, int *value)
{
	int count = 0;

	for (*value = 0; count < most && isdigit((unsigned char) *reader->next); count++)
		*value = *value * 10 + *reader->next++ - '0';
	return count >= fewest;
}

static bool
read_fraction(DateReader *reader)
{
	const char *start = reader->next;

	if (!read_digits(reader, 1, FRACTION_DIGITS, &reader->microseconds))
		return false;
	for (int count = reader->next - start; count < FRACTION_DIGITS; count++)
		reader->microseconds *= 10;
	reader->next += strspn(reader->next, "0123456789");
	return true;
}

/* The text may have a name in full, or its first three letters. */
static bool
read_name(DateReader *reader, const char *const *names, int *index)
{
	for (*index = 0; names[*index] != NULL; (*index)++)
	{
		size_t length = strlen(names[*index]);

		if (pg_strncasecmp(reader->next, names[*index], length) != 0)
			length = Min(length, 3);
		if (pg_strncasecmp(reader->next, names[*index], length) == 0)
		{
			reader->next += length;
			return true;
		}
	}
	return false;
}

static bool
read_zone(DateReader *reader)
{
	int sign = *reader->next == '-' ? -1 : 1;
	int hours, minutes;

	if (read_char(reader, 'Z'))
		return true;
	if (!(read_char(reader, '+') || read_char(reader, '-')) || !read_digits(reader, 2, 2, &hours))
		return false;
	read_char(reader, ':');
	read_digits(reader, 0, 2, &minutes);
	reader->zone = sign * (hours * SECS_PER_HOUR + minutes * SECS_PER_MINUTE);
	return hours < HOURS_PER_DAY && minutes < MINS_PER_HOUR;
}

/* Minutes and seconds need `fewest_digits`: ISO 8601 asks for two, and a pattern for one. */
static bool
read_iso(DateReader *reader, int fewest_digits)
{
	struct pg_tm *parts = &reader->parts;

	if (!read_digits(reader, 4, 4, &parts->tm_year) || !read_char(reader, '-') ||
		!read_digits(reader, 1, 2, &parts->tm_mon) || !read_char(reader, '-') ||
		!read_digits(reader, 1, 2, &parts->tm_mday))
		return false;
	if (!read_char(reader, 'T') && !read_char(reader, ' '))
		return true;
	if (!read_digits(reader, 1, 2, &parts->tm_hour) || !read_char(reader, ':') ||
		!read_digits(reader, fewest_digits, 2, &parts->tm_min) ||
		(read_char(reader, ':') && !read_digits(reader, fewest_digits, 2, &parts->tm_sec)) ||
		(read_char(reader, '.') && !read_fraction(reader)))
		return false;
	read_char(reader, ' ');
	return *reader->next == '\0' || read_zone(reader);
}

static bool
read_piece(DateReader *reader, Piece piece, const char *pattern)
{
	struct pg_tm *parts = &reader->parts;

	if (piece.width == 0)
		return read_char(reader, piece.letter);
	switch (piece.letter)
	{
		case 'y':
			if (piece.width != 2)
				return read_digits(reader, 4, 4, &parts->tm_year);
			if (!read_digits(reader, 2, 2, &parts->tm_year))
				return false;
			parts->tm_year += parts->tm_year < 70 ? 2000 : 1900;
			return true;
		case 'M':
			if (piece.width < 3)
				return read_digits(reader, 1, 2, &parts->tm_mon);
			if (!read_name(reader, month_names(), &parts->tm_mon))
				return false;
			parts->tm_mon++;
			return true;
		case 'd':
			return read_digits(reader, 1, 2, &parts->tm_mday);
		case 'H':
		case 'h':
			return read_digits(reader, 1, 2, &parts->tm_hour);
		case 'm':
			return read_digits(reader, 1, 2, &parts->tm_min);
		case 's':
			return read_digits(reader, 1, 2, &parts->tm_sec);
		case 'S':
			return read_fraction(reader);
		case 'a':
			return read_name(reader, half_day_names, &reader->half_day);
		case 'E':
			return read_name(reader, days, &parts->tm_wday);
		case 'X':
		case 'Z':
			return read_zone(reader);
		default:
			unknown_letter(piece.letter, pattern);
	}
}

static bool
finish_reading(DateReader *reader, TimestampTz *moment)
{
	struct pg_tm *parts = &reader->parts;
	int west = -reader->zone;

	if (reader->half_day >= 0 && parts->tm_hour <= 12)
		parts->tm_hour = parts->tm_hour % 12 + 12 * reader->half_day;
	return *reader->next == '\0' && parts->tm_year >= 1 && parts->tm_mon >= 1 &&
		   parts->tm_mon <= MONTHS_PER_YEAR && parts->tm_mday >= 1 &&
		   parts->tm_mday <= day_tab[isleap(parts->tm_year)][parts->tm_mon - 1] &&
		   parts->tm_hour < HOURS_PER_DAY && parts->tm_min < MINS_PER_HOUR &&
		   parts->tm_sec < SECS_PER_MINUTE &&
		   tm2timestamp(parts, reader->microseconds, &west, moment) == 0;
}

static bool
skip_prefix(const char **text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length) != 0)
		return false;
	*text += length;
	return true;
}

/* Whether the pattern spells an ISO 8601 date and time, such as yyyy-MM-dd'T'HH:mm:ss.SSS'Z'. */
static bool
is_iso_datetime(const char *pattern)
{
	if (!skip_prefix(&pattern, ISO_DATE))
		return false;
	if (!skip_prefix(&pattern, "'T'") && !skip_prefix(&pattern, "T") && !skip_prefix(&pattern, " "))
		return false;
	if (!skip_prefix(&pattern, "HH:mm") && !skip_prefix(&pattern, "hh:mm"))
		return false;
	skip_prefix(&pattern, ":ss");
	if (skip_prefix(&pattern, "."))
		pattern += strspn(pattern, "S0");
	skip_prefix(&pattern, " ");
	if (!skip_prefix(&pattern, "'Z'"))
		pattern += strspn(pattern, "XZ");
	return *pattern == '\0';
}

static bool
read_pieces(DateReader *reader, const char *pattern)
{
	PatternCursor cursor = {pattern};
	Piece piece;

	while (next_piece(&cursor, &piece))
		if (!read_piece(reader, piece, pattern))
			return false;
	return true;
}

/* One ISO pattern stands for all, since a table rarely holds the very form that Salesforce sent. */
bool
pattern_read_date(const char *text, const char *pattern, TimestampTz *moment)
{
	DateReader reader = {text, {.tm_year = 1970, .tm_mon = 1, .tm_mday = 1}, .half_day = -1};
	bool is_iso_date = strcmp(pattern, ISO_DATE) == 0;
	bool matches;

	if (*pattern == '\0')
		matches = read_iso(&reader, 2);
	else if (is_iso_date || is_iso_datetime(pattern))
		matches = read_iso(&reader, 1);
	else
		matches = read_pieces(&reader, pattern);
	if (!matches || !finish_reading(&reader, moment))
		return false;

	/* A pattern without a time gives the start of the day in UTC. */
	if (is_iso_date)
		*moment -= (*moment % USECS_PER_DAY + USECS_PER_DAY) % USECS_PER_DAY;
	return true;
}

static void
write_piece(StringInfo out, Piece piece, const struct pg_tm *parts, int microseconds)
{
	int number;

	switch (piece.letter)
	{
		case 'y':
			number = piece.width == 2 ? parts->tm_year % 100 : parts->tm_year;
			break;
		case 'M':
			if (piece.width >= 3)
			{
				appendStringInfo(out, piece.width == 3 ? "%.3s" : "%s",
								 month_names()[parts->tm_mon - 1]);
				return;
			}
			number = parts->tm_mon;
			break;
		case 'd':
			number = parts->tm_mday;
			break;
		case 'H':
			number = parts->tm_hour;
			break;
		case 'h':
			number = (parts->tm_hour + 11) % 12 + 1;
			break;
		case 'm':
			number = parts->tm_min;
			break;
		case 's':
			number = parts->tm_sec;
			break;
		case 'S':
			appendStringInfo(out, "%.*s", piece.width, psprintf("%06d000", microseconds));
			return;
		case 'a':
			appendStringInfoString(out, half_day_names[parts->tm_hour / 12]);
			return;
		case 'E':
			appendStringInfo(out, piece.width <= 3 ? "%.3s" : "%s", days[parts->tm_wday]);
			return;
		default: /* the zone */
			appendStringInfoChar(out, 'Z');
			return;
	}
	appendStringInfo(out, "%0*d", piece.width, number);
}

char *
pattern_write_date(TimestampTz moment, const char *pattern)
{
	PatternCursor cursor = {pattern};
	struct pg_tm parts;
	fsec_t microseconds;
	StringInfoData out;
	Piece piece;

	calendar_split(moment, &parts, &microseconds);
	initStringInfo(&out);
	while (next_piece(&cursor, &piece))
	{
		if (piece.width == 0)
			appendStringInfoChar(&out, piece.letter);
		else if (strchr(DATE_LETTERS, piece.letter) != NULL)
			write_piece(&out, piece, &parts, microseconds);
		else
			unknown_letter(piece.letter, pattern);
	}
	return out.data;
}

typedef struct NumberPattern
{
	const char *prefix;
	const char *suffix;
	int fewest_digits; /* before the point */
	int group;		   /* digits between commas; 0 is no commas */
	int fewest_decimals;
	int most_decimals;
} NumberPattern;

/* A semicolon ends the pattern, and starts another for negative numbers. */
static NumberPattern
read_number_pattern(const char *text)
{
	NumberPattern pattern = {pnstrdup(text, strcspn(text, "#0.,;"))};
	bool grouped = false;

	for (text += strlen(pattern.prefix); *text == '#' || *text == '0' || *text == ','; text++)
	{
		grouped |= *text == ',';
		pattern.group = grouped && *text != ',' ? pattern.group + 1 : 0;
		pattern.fewest_digits += *text == '0';
	}
	if (*text == '.')
		for (text++; *text == '#' || *text == '0'; text++)
		{
			pattern.most_decimals++;
			pattern.fewest_decimals += *text == '0';
		}
	pattern.suffix = pnstrdup(text, strcspn(text, ";"));
	return pattern;
}

char *
pattern_write_number(Numeric number, const char *pattern_text)
{
	NumberPattern pattern = read_number_pattern(pattern_text), around = pattern;
	const char *negative = strchr(pattern_text, ';');
	Datum value = NumericGetDatum(number);
	const char *digits, *decimals;
	char *padded;
	int count, decimal_count;
	StringInfoData out;

	if (strchr(pattern.suffix, '%') != NULL)
		value = DirectFunctionCall2(numeric_mul, value, NumericGetDatum(int64_to_numeric(100)));
	value = DirectFunctionCall2(numeric_round, value, Int32GetDatum(pattern.most_decimals));
	digits = DatumGetCString(DirectFunctionCall1(numeric_out, value));
	if (numeric_is_nan(number) || numeric_is_inf(number))
		return pstrdup(digits);

	initStringInfo(&out);
	if (*digits == '-' && negative != NULL)
		around = read_number_pattern(negative + 1);
	else if (*digits == '-')
		appendStringInfoChar(&out, '-');
	digits += *digits == '-';
	appendStringInfoString(&out, around.prefix);

	count = strcspn(digits, ".");
	padded = psprintf("%*.*s", pattern.fewest_digits, count, digits);
	memset(padded, '0', Max(pattern.fewest_digits - count, 0));
	append_grouped_digits(&out, padded, strlen(padded), pattern.group);
	decimals = digits + count + (digits[count] == '.');
	decimal_count = strlen(decimals);
	while (decimal_count > pattern.fewest_decimals && decimals[decimal_count - 1] == '0')
		decimal_count--;
	if (decimal_count > 0)
		appendStringInfo(&out, ".%.*s", decimal_count, decimals);
	appendStringInfoString(&out, around.suffix);
	return out.data;
}
