/* Writes the segments of paths, and brings a path that a user wrote into its one spelling. */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "forest/path.h"
#include "pg/compat.h"

#define BLANK_SEGMENT "(blank)"

/* Steps through a path's segments. */
typedef struct SegmentReader
{
	const char *separator;
	int separator_length;
	const char *next;
	const char *end;

	/* These tell of the segment that was read last. */
	const char *written_end; /* where it ends in the path */
	const char *text;
	int length;
	StringInfoData unquoted;
} SegmentReader;

void
check_separator(const char *separator)
{
	if (separator[0] == '\0' || strchr(separator, '"') != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid argument \"separator\": must not be empty or hold a double quote"),
				errhint("Give the text that stands between a path's segments, such as '/'."));
}

/* Where the next separator starts, or `end`. It steps by characters, so as not to match in one. */
static const char *
find_separator(const char *text, const char *end, const char *separator, int separator_length)
{
	while (end - text >= separator_length)
	{
		if (*text == *separator && memcmp(text, separator, separator_length) == 0)
			return text;
		text += IS_HIGHBIT_SET(*text) ? pg_encoding_mblen(GetDatabaseEncoding(), text) : 1;
	}
	return end;
}

static void
append_segment(StringInfo path, const char *separator, const char *segment, int length)
{
	int start = path->len;
	int separator_length = strlen(separator);
	bool bare;

	/* It may stand bare if a reader would find the separator after it, and none sooner. */
	enlargeStringInfo(path, length + separator_length);
	memcpy(path->data + start, segment, length);
	memcpy(path->data + start + length, separator, separator_length);
	bare = length > 0 && memchr(segment, '"', length) == NULL &&
		   find_separator(path->data + start, path->data + start + length + separator_length,
						  separator, separator_length) == path->data + start + length;
	if (bare)
	{
		path->len += length;
		path->data[path->len] = '\0';
		return;
	}

	appendStringInfoChar(path, '"');
	for (int i = 0; i < length; i++)
	{
		if (segment[i] == '"')
			appendStringInfoChar(path, '"');
		appendStringInfoChar(path, segment[i]);
	}
	appendStringInfoChar(path, '"');
}

void
path_append(StringInfo path, const char *separator, const char *segment, int length)
{
	appendStringInfoString(path, separator);
	append_segment(path, separator, segment, length);
}

static bool
starts_with(const char *text, const char *end, const char *separator)
{
	return end - text >= strlen(separator) && memcmp(text, separator, strlen(separator)) == 0;
}

/*
 * Reads a quoted segment, and returns where it ends. Returns NULL for any other, such as
 * "Best" parts, whose quotes are then just text.
 */
static const char *
read_quoted(const char *text, const char *end, const char *separator, StringInfo segment)
{
	if (*text++ != '"')
		return NULL;
	if (segment->data == NULL)
		initStringInfo(segment);
	resetStringInfo(segment);
	for (; text < end; text++)
	{
		if (*text == '"' && (++text == end || *text != '"'))
			return text == end || starts_with(text, end, separator) ? text : NULL;
		appendStringInfoChar(segment, *text);
	}
	return NULL;
}

static SegmentReader
segments_begin(const char *separator, const char *path, int length)
{
	SegmentReader reader = {separator, strlen(separator), path, path + length, .text = path};

	if (starts_with(path, reader.end, separator))
		reader.next += reader.separator_length;
	return reader;
}

static bool
next_segment(SegmentReader *reader)
{
	const char *start = reader->next;
	const char *end;

	if (start == reader->end)
		return false;
	CHECK_FOR_INTERRUPTS();
	end = read_quoted(start, reader->end, reader->separator, &reader->unquoted);
	reader->text = reader->unquoted.data;
	reader->length = reader->unquoted.len;
	if (end == NULL)
	{
		end = find_separator(start, reader->end, reader->separator, reader->separator_length);
		reader->text = start;
		reader->length = end - start;
	}
	reader->written_end = end;
	reader->next = end == reader->end ? end : end + reader->separator_length;
	return true;
}

static void
segments_end(SegmentReader *reader)
{
	if (reader->unquoted.data != NULL)
		pfree(reader->unquoted.data);
}

/* Whether the text has a quote, or that character twice in a row. It tests many bytes at once. */
static bool
has_quote_or_pair(const char *text, int length, char mark)
{
	typedef char Bytes __attribute__((vector_size(16)));
	Bytes found = {0};
	uint64 halves[2];

	if (length <= sizeof(Bytes))
	{
		for (int i = 0; i < length; i++)
			if (text[i] == '"' || (i > 0 && text[i] == mark && text[i - 1] == mark))
				return true;
		return false;
	}
	for (int next = 0; next < length - 1; next += sizeof(Bytes))
	{
		const char *at = text + Min(next, length - 1 - sizeof(Bytes));
		Bytes these;
		Bytes following;

		memcpy(&these, at, sizeof(Bytes));
		memcpy(&following, at + 1, sizeof(Bytes));
		found |= (Bytes) ((following == '"') | ((these == mark) & (following == mark)));
	}
	memcpy(halves, &found, sizeof(halves));
	return text[0] == '"' || (halves[0] | halves[1]) != 0;
}

/*
 * With a separator of one ASCII character, which no server encoding has inside another character,
 * a path without quotes or empty segments only loses the separators at its ends.
 */
static bool
normalize_plain_path(StringInfo result, const char *separator, const char *path, int length,
					 int *parent_length)
{
	const char *end = path + length;
	const char *last;

	if (separator[1] != '\0' || IS_HIGHBIT_SET(*separator) || length < 2 ||
		has_quote_or_pair(path, length, *separator))
		return false;
	path += *path == *separator;
	end -= end[-1] == *separator;
	for (last = end - 1; last > path && *last != *separator;)
		last--;
	*parent_length = last - path;
	appendBinaryStringInfo(result, path, end - path);
	return true;
}

int
path_normalize(StringInfo result, const char *separator, const char *path, int length)
{
	SegmentReader reader;
	int start = result->len;
	int parent_length = -1;

	if (normalize_plain_path(result, separator, path, length, &parent_length))
		return parent_length;
	reader = segments_begin(separator, path, length);
	while (next_segment(&reader))
	{
		parent_length = result->len - start;
		if (parent_length > 0)
			appendBinaryStringInfo(result, separator, reader.separator_length);
		append_segment(result, separator, reader.text, reader.length);
	}
	segments_end(&reader);
	return parent_length;
}

static StringInfoData
text_begin(void)
{
	StringInfoData buffer;

	initStringInfo(&buffer);
	buffer.len = VARHDRSZ;
	return buffer;
}

static text *
text_end(StringInfo buffer)
{
	SET_VARSIZE(buffer->data, buffer->len);
	return (text *) buffer->data;
}

text *
path_key(const char *separator, const text *path, int *parent_length)
{
	StringInfoData key = text_begin();
	int length = path_normalize(&key, separator, VARDATA_ANY(path), VARSIZE_ANY_EXHDR(path));

	if (parent_length != NULL)
		*parent_length = length;
	return text_end(&key);
}

static bool
is_blank(const text *level)
{
	for (int i = 0; i < VARSIZE_ANY_EXHDR(level); i++)
		if (!scanner_isspace(VARDATA_ANY(level)[i]))
			return false;
	return true;
}

text *
path_of_levels(const char *separator, const Datum *levels, const bool *nulls, int count)
{
	StringInfoData path = text_begin();
	int filled_length = 0;

	for (int i = 0; i < count; i++)
	{
		const text *level = nulls[i] ? NULL : DatumGetTextPP(levels[i]);

		CHECK_FOR_INTERRUPTS();
		if (i > 0)
			appendStringInfoString(&path, separator);
		if (level == NULL || is_blank(level))
			append_segment(&path, separator, BLANK_SEGMENT, strlen(BLANK_SEGMENT));
		else
		{
			append_segment(&path, separator, VARDATA_ANY(level), VARSIZE_ANY_EXHDR(level));
			filled_length = path.len;
		}
	}
	path.len = filled_length;
	return filled_length > 0 ? text_end(&path) : NULL;
}

text *
path_parent(const char *separator, const text *path)
{
	const char *start = VARDATA_ANY(path);
	SegmentReader reader = segments_begin(separator, start, VARSIZE_ANY_EXHDR(path));
	const char *end = NULL;
	bool ends_empty = false;

	while (next_segment(&reader) && reader.next < reader.end)
	{
		end = reader.written_end;
		ends_empty = reader.length == 0;
	}
	segments_end(&reader);
	if (end == NULL)
		return NULL;

	/* An empty segment at the end is seen only if a separator follows it. */
	if (ends_empty || reader.written_end < reader.end)
		end += reader.separator_length;
	return cstring_to_text_with_len(start, end - start);
}

text *
path_last_segment(const char *separator, const text *path)
{
	SegmentReader reader = segments_begin(separator, VARDATA_ANY(path), VARSIZE_ANY_EXHDR(path));
	text *segment;

	while (next_segment(&reader))
		continue;
	segment = cstring_to_text_with_len(reader.text, reader.length);
	segments_end(&reader);
	return segment;
}
