/* Writes the segments of paths, and brings a path that a user wrote into its one spelling. */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "forest/path.h"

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

int
path_normalize(StringInfo result, const char *separator, const char *path, int length)
{
	const char *end = path + length;
	int separator_length = strlen(separator);
	int start = result->len;
	int parent_length = -1;
	StringInfoData unquoted = {0};

	if (starts_with(path, end, separator))
		path += separator_length;
	while (path < end)
	{
		const char *segment_end = read_quoted(path, end, separator, &unquoted);

		CHECK_FOR_INTERRUPTS();
		parent_length = result->len - start;
		if (parent_length > 0)
			appendBinaryStringInfo(result, separator, separator_length);
		if (segment_end != NULL)
			append_segment(result, separator, unquoted.data, unquoted.len);
		else
		{
			segment_end = find_separator(path, end, separator, separator_length);
			append_segment(result, separator, path, segment_end - path);
		}
		path = segment_end == end ? end : segment_end + separator_length;
	}
	if (unquoted.data != NULL)
		pfree(unquoted.data);
	return parent_length;
}
