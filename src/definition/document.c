/* Parses JSON or XML into a tree of Docs, and looks values up in it. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonfuncs.h"

#include "definition/document.h"
#include "pg/compat.h"
#include "pg/query.h"
#include "pg/strings.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE 0xA0
#define BLANKS " \t\r\n"

typedef struct TreeBuilder
{
	Doc *open[MAX_DOCUMENT_DEPTH + 1]; /* the latest value at each depth */
	int depth;
	const char *key; /* of the next value */
	int count;
} TreeBuilder;

static void
check_count(int count)
{
	if (count > MAX_DOCUMENT_VALUES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("document has more than %d values", MAX_DOCUMENT_VALUES),
				errhint("Split it into several definitions."));
}

static void
add_value(TreeBuilder *builder, DocKind kind, const char *text)
{
	Doc *doc = palloc(sizeof(Doc));
	Doc *parent;

	CHECK_FOR_INTERRUPTS();
	if (builder->depth > MAX_DOCUMENT_DEPTH)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("document is nested more than %d levels deep", MAX_DOCUMENT_DEPTH),
				errhint("Check that this is the file that Salesforce gave you."));
	check_count(++builder->count);

	parent = builder->depth > 0 ? builder->open[builder->depth - 1] : NULL;
	*doc = (Doc){.kind = kind, .key = builder->key, .text = text, .parent = parent};
	if (parent != NULL)
		parent->members = lappend(parent->members, doc);
	builder->open[builder->depth] = doc;
	builder->key = NULL;
}

static JsonActionResult
open_object(void *builder)
{
	add_value(builder, DOC_OBJECT, NULL);
	((TreeBuilder *) builder)->depth++;
	return JSON_ACTION_DONE;
}

static JsonActionResult
open_array(void *builder)
{
	add_value(builder, DOC_ARRAY, NULL);
	((TreeBuilder *) builder)->depth++;
	return JSON_ACTION_DONE;
}

static JsonActionResult
close_container(void *builder)
{
	Assert(((TreeBuilder *) builder)->depth > 0);
	((TreeBuilder *) builder)->depth--;
	return JSON_ACTION_DONE;
}

/* From version 18 the parser may free what it passes to a callback. */
static JsonActionResult
note_key(void *builder, char *key, bool isnull)
{
	((TreeBuilder *) builder)->key = pstrdup(key);
	return JSON_ACTION_DONE;
}

static JsonActionResult
add_scalar(void *builder, char *token, JsonTokenType type)
{
	if (type == JSON_TOKEN_NULL)
		add_value(builder, DOC_NULL, NULL);
	else
		add_value(builder,
				  type == JSON_TOKEN_STRING	  ? DOC_STRING
				  : type == JSON_TOKEN_NUMBER ? DOC_NUMBER
											  : DOC_BOOLEAN,
				  pstrdup(token));
	return JSON_ACTION_DONE;
}

static void
parse_json(TreeBuilder *builder, const char *text)
{
	JsonSemAction actions = {.semstate = builder,
							 .object_start = open_object,
							 .object_end = close_container,
							 .array_start = open_array,
							 .array_end = close_container,
							 .object_field_start = note_key,
							 .scalar = add_scalar};

	pg_parse_json_or_ereport(json_lexer(unconstify(char *, text), strlen(text)), &actions);
}

/* XMLTABLE reads and gives UTF-8, whatever the database's encoding. */
static char *
xml_text(Datum value)
{
	char *utf8 = TextDatumGetCString(value);

	return pg_any_to_server(utf8, strlen(utf8), PG_UTF8);
}

static void
add_element(TupleTableSlot *row, void *argument)
{
	TreeBuilder *builder = argument;
	char *text = xml_text(row->tts_values[2]);

	builder->depth = DatumGetInt32(row->tts_values[0]);
	builder->key = xml_text(row->tts_values[1]);
	add_value(builder, text[0] ? DOC_STRING : DOC_NULL, text[0] ? text : NULL);
	if (builder->depth > 0)
		builder->open[builder->depth - 1]->kind = DOC_OBJECT;
}

static void
parse_xml(TreeBuilder *builder, const char *xml)
{
	QueryInputs inputs = {0};
	int tags = 0;

	/* The parser builds its whole tree before we see any of it. */
	for (const char *c = xml; *c != '\0'; c++)
		tags += c[0] == '<' && c[1] != '/';
	check_count(tags);

	/* Entities could expand far past the limit on size. */
	if (strstr(xml, "<!ENTITY") != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_XML_DOCUMENT), errmsg("document declares entities"),
				errhint("Remove the DOCTYPE. Salesforce's files have none."));
	query_add_param(&inputs, XMLOID,
					CStringGetTextDatum(pg_server_to_any(xml, strlen(xml), PG_UTF8)), false);
	query_read("SELECT * FROM XMLTABLE('/descendant::*' PASSING $1 COLUMNS"
			   " depth int PATH 'count(ancestor::*)', name pg_catalog.text PATH 'local-name()',"
			   " leaf pg_catalog.text PATH 'string(self::*[not(*)])')",
			   &inputs, NULL, add_element, builder);
}

/* Text copied from a web page may have these, and the JSON parser's own message would hide them. */
static void
refuse_foreign_characters(const char *json)
{
	bool in_string = false;
	int line = 1;

	for (const char *c = json; *c != '\0'; c++)
	{
		if (in_string && c[0] == '\\' && c[1] != '\0')
			c++;
		else if (*c == '"')
			in_string = !in_string;
		else if (*c == '\n')
			line++;
		else if (!in_string && IS_HIGHBIT_SET(*c))
		{
			const char *utf8 = pg_server_to_any(c, pg_mblen(c), PG_UTF8);
			pg_wchar code = utf8_to_unicode((const unsigned char *) utf8);

			ereport(
				ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("document has %s (U+%04X) outside a string, in line %d",
					   code == NO_BREAK_SPACE ? "a no-break space"
											  : "a character that is not ASCII",
					   code, line),
				code == NO_BREAK_SPACE
					? errhint(
						  "JSON allows only plain spaces. Pass replace(document, chr(160), ' ').")
					: errhint("JSON allows only plain spaces and straight quotes."));
		}
	}
}

Doc *
document_parse(const char *text)
{
	TreeBuilder builder = {0};
	const char *start;

	if (strlen(text) > (Size) MAX_DOCUMENT_MB * 1024 * 1024)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("document is larger than %d MB", MAX_DOCUMENT_MB),
				errhint("Split it into several definitions."));

	/* Editors on Windows start a file with this mark, which PostgreSQL's parsers refuse. */
	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		text += strlen(BYTE_ORDER_MARK);

	start = text + strspn(text, BLANKS);
	if (*start == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("document is empty"),
				errhint("Pass the contents of the file."));
	if (*start != '<' && strpbrk(start, "{[") != NULL && GetDatabaseEncoding() != PG_SQL_ASCII)
		refuse_foreign_characters(text);
	if (strchr("<{[", *start) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("document is neither JSON nor XML"),
			errdetail("It starts with \"%.*s\".", pg_mbcliplen(start, strlen(start), 30), start),
			errhint("Pass the contents of the file, not its name."));
	if (*start == '<')
		parse_xml(&builder, start);
	else
		parse_json(&builder, text);
	return builder.open[0];
}

bool
doc_is_xml_root(const Doc *doc)
{
	return doc->parent == NULL && doc->key != NULL;
}

static List *
members_named(const Doc *object, const char *key)
{
	List *found = NIL;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	if (object == NULL || object->kind != DOC_OBJECT)
		return NIL;
	foreach (cell, object->members)
	{
		Doc *member = lfirst(cell);

		if (member->kind != DOC_NULL && pg_strcasecmp(member->key, key) == 0)
			found = lappend(found, member);
	}
	return found;
}

/* Says where a value stands, for messages, as in: filters "Won" > criteria */
static const char *
path_of(const Doc *doc)
{
	const char *path = "";

	for (; doc != NULL && doc->parent != NULL; doc = doc->parent)
	{
		List *names = members_named(doc, "name");
		const char *name = names ? ((Doc *) linitial(names))->text : NULL;
		const char *key = doc->key ? doc->key : doc->parent->key;

		if (doc->kind != DOC_ARRAY && key != NULL)
			path = psprintf("%s%s%s%s", key, name ? psprintf(" \"%s\"", name) : "",
							path[0] ? " > " : "", path);
	}
	return path[0] ? path : "the document";
}

static NORETURN void
refuse_value(const Doc *object, const char *key, const char *problem)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("\"%s\" %s in %s", key, problem, path_of(object)),
			errhint("Correct the document, or download it from Salesforce again."));
}

const Doc *
doc_get(const Doc *object, const char *key)
{
	List *found = members_named(object, key);
	const Doc *member = found ? linitial(found) : NULL;

	if (list_length(found) > 1)
		refuse_value(object, key, "occurs twice");
	list_free(found);
	return member;
}

List *
doc_list(const Doc *object, const char *key)
{
	List *found = members_named(object, key);
	List *items = NIL;
	ListCell *cell;
	ListCell *element;

	foreach (cell, found)
	{
		Doc *member = lfirst(cell);

		if (member->kind != DOC_ARRAY)
			items = lappend(items, member);
		else
			foreach (element, member->members)
				if (((Doc *) lfirst(element))->kind != DOC_NULL)
					items = lappend(items, lfirst(element));
	}
	return items;
}

List *
doc_texts(const Doc *object, const char *key)
{
	List *items = doc_list(object, key);
	ListCell *cell;

	foreach (cell, items)
	{
		lfirst(cell) = unconstify(char *, ((Doc *) lfirst(cell))->text);
		if (lfirst(cell) == NULL)
			refuse_value(object, key, "must be a list of single values");
	}
	return items;
}

const char *
doc_text(const Doc *object, const char *key)
{
	const Doc *member = doc_get(object, key);

	if (member != NULL && member->text == NULL)
		refuse_value(object, key, "must be a single value");
	return member ? member->text : NULL;
}

const char *
doc_text_or(const Doc *object, const char *key, const char *otherwise)
{
	const char *text = doc_text(object, key);

	return text != NULL && text[0] != '\0' ? text : otherwise;
}

const char *
doc_required_text(const Doc *object, const char *key)
{
	const char *text = doc_text_or(object, key, NULL);

	if (text == NULL)
		refuse_value(object, key, "is missing");
	return text;
}

bool
doc_bool(const Doc *object, const char *key, bool otherwise)
{
	const char *text = doc_text_or(object, key, NULL);

	if (text != NULL && !parse_bool(text, &otherwise))
		refuse_value(object, key, "must be true or false");
	return otherwise;
}

int
doc_int(const Doc *object, const char *key, int otherwise)
{
	const char *text = doc_text_or(object, key, NULL);
	char *end;
	double number;

	if (text == NULL)
		return otherwise;
	number = strtod(text, &end);
	if (end == text || end[strspn(end, BLANKS)] != '\0' ||
		!(number >= PG_INT32_MIN && number <= PG_INT32_MAX) || number != (int) number)
		refuse_value(object, key, "must be a whole number");
	return (int) number;
}

int
doc_choice(const Doc *object, const char *key, const char *const *choices)
{
	const char *text = doc_required_text(object, key);

	text = trim_space(text, strlen(text));
	for (int i = 0; choices[i] != NULL; i++)
		if (pg_strcasecmp(text, choices[i]) == 0)
			return i;
	return -1;
}

const char *
doc_either_key(const Doc *object, const char *key, const char *other)
{
	return doc_get(object, key) == NULL && doc_get(object, other) != NULL ? other : key;
}
