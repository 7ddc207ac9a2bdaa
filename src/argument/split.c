/* Finds the items of a list, the parts of a key and the name after AS in an argument's text. */
#include "postgres.h"

#include "common/keywords.h"
#include "miscadmin.h"
#include "parser/parser.h"
#include "parser/scanner.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "argument/split.h"
#include "pg/strings.h"

#define MAX_ITEMS 1000
#define UNBALANCED (-1)

typedef struct Scanner
{
	const char *text;
	core_yyscan_t state;
	core_yy_extra_type extra;
	int token; /* a character, a token's code, or 0 at the end */
	YYLTYPE position;
	int depth; /* of brackets, after the token */
} Scanner;

void
raise_not_one_expression(void)
{
	ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("not a column's name or a single expression"));
}

static void
start_scanner(Scanner *scanner, const char *text)
{
	scanner->text = text;
	scanner->depth = 0;
	scanner->state = scanner_init(text, &scanner->extra, &ScanKeywords, ScanKeywordTokens);

	/* The parser will give this warning once more. */
	scanner->extra.escape_string_warning = false;
}

static int
next_token(Scanner *scanner)
{
	core_YYSTYPE value;

	CHECK_FOR_INTERRUPTS();
	scanner->token = core_yylex(&value, &scanner->position, scanner->state);
	if (scanner->token == 0)
		scanner->position = strlen(scanner->text);
	scanner->depth += (scanner->token == '(' || scanner->token == '[') -
					  (scanner->token == ')' || scanner->token == ']');
	return scanner->token;
}

static bool
token_is_keyword(const Scanner *scanner, const char *keyword)
{
	return scanner->token == ScanKeywordTokens[ScanKeywordLookup(keyword, &ScanKeywords)];
}

static const char *
skip_space(const char *text)
{
	while (scanner_isspace(*text))
		text++;
	return text;
}

/* The length of the longest name that is a whole item at the start of the text, or 0. */
static int
leading_name(const char *text, const List *names)
{
	int longest = 0;
	ListCell *cell;

	foreach (cell, names)
	{
		int length = strlen(lfirst(cell));

		if (length > longest && strncmp(text, lfirst(cell), length) == 0 &&
			strchr(",", *skip_space(text + length)) != NULL)
			longest = length;
	}
	return longest;
}

static int
leading_expression(const char *text)
{
	Scanner scanner;

	start_scanner(&scanner, text);
	while (next_token(&scanner) != 0 && scanner.depth >= 0 && scanner.token != ';')
		if (scanner.token == ',' && scanner.depth == 0)
			break;
	scanner_finish(scanner.state);
	return scanner.depth != 0 || scanner.token == ';' ? UNBALANCED : scanner.position;
}

static void
check_item_count(const List *items)
{
	if (list_length(items) > MAX_ITEMS)
		ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
				errmsg("a list can have at most %d items", MAX_ITEMS));
}

static List *
split_if_balanced(const char *text, const List *names)
{
	List *items = NIL;

	do
	{
		int length;

		text = skip_space(text);
		length = leading_name(text, names);
		if (length > 0)
			items = lappend(items, pnstrdup(text, length));
		else if ((length = leading_expression(text)) != UNBALANCED)
			items = lappend(items, trim_space(text, length));
		else
			return NIL;

		check_item_count(items);
		text = skip_space(text + length);
	} while (*text++ == ',');
	return items;
}

List *
split_list(const char *text, const List *names)
{
	List *items = split_if_balanced(text, names);

	if (items == NIL)
		raise_not_one_expression();
	return items;
}

static bool
starts_a_query(const char *text)
{
	Scanner scanner;

	start_scanner(&scanner, text);
	next_token(&scanner);
	scanner_finish(scanner.state);
	return token_is_keyword(&scanner, "select") || token_is_keyword(&scanner, "with") ||
		   token_is_keyword(&scanner, "values") || token_is_keyword(&scanner, "table");
}

List *
split_parenthesized(const char *text, const List *names)
{
	int length = strlen(text);
	const char *inside;

	if (length < 2 || text[0] != '(' || text[length - 1] != ')')
		return NIL;
	inside = skip_space(pnstrdup(text + 1, length - 2));
	if (leading_name(inside, names) == 0 && starts_a_query(inside))
		return NIL;
	return split_if_balanced(inside, names);
}

const char *
split_alias(const char *text, char **name)
{
	Scanner scanner;
	int last_as = -1;

	start_scanner(&scanner, text);
	while (next_token(&scanner) != 0)
		if (scanner.depth == 0 && token_is_keyword(&scanner, "as"))
			last_as = scanner.position;
	scanner_finish(scanner.state);
	if (last_as < 0)
		return text;

	*name = parse_target(psprintf("1 %s", text + last_as))->name;
	return trim_space(text, last_as);
}

/* This grammar is a SELECT without the keyword, so any other clause shows up in the result. */
ResTarget *
parse_target(const char *text)
{
	SelectStmt *parsed = castNode(
		SelectStmt, linitial_node(RawStmt, raw_parser(text, RAW_PARSE_PLPGSQL_EXPR))->stmt);
	SelectStmt *bare = makeNode(SelectStmt);

	bare->targetList = parsed->targetList;
	if (list_length(parsed->targetList) != 1 || !equal(parsed, bare))
		raise_not_one_expression();
	return linitial_node(ResTarget, parsed->targetList);
}

/* Whether the text is what can follow a column's name in an ORDER BY list. */
static bool
can_follow_sort_key(const char *text)
{
	static const char *const keywords[] = {"collate", "asc", "desc", "using", "nulls"};
	const char *next = skip_space(text);

	for (int i = 0; next > text && i < lengthof(keywords); i++)
	{
		int length = strlen(keywords[i]);

		if (pg_strncasecmp(next, keywords[i], length) == 0 &&
			(strchr(",\"<>", next[length]) != NULL || scanner_isspace(next[length])))
			return true;
	}
	return strchr(",", *next) != NULL;
}

/* Puts quotes around the longest name that is the key of the first item, if there is one. */
static const char *
quote_sort_key(const char *text, const List *names)
{
	const char *longest = "";
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = lfirst(cell);

		if (strlen(name) > strlen(longest) && strncmp(text, name, strlen(name)) == 0 &&
			can_follow_sort_key(text + strlen(name)))
			longest = name;
	}
	return *longest ? psprintf("%s%s", quote_identifier(longest), text + strlen(longest)) : text;
}

/* After a dot a keyword is a column's name, and so is NULLS unless FIRST or LAST follows. */
static int
sort_options_position(const char *item)
{
	Scanner scanner;
	int previous_token = 0;
	int nulls_position = -1;

	start_scanner(&scanner, item);
	while (next_token(&scanner) != 0)
	{
		bool is_bare = scanner.depth == 0 && previous_token != '.';

		if (nulls_position >= 0 &&
			(token_is_keyword(&scanner, "first") || token_is_keyword(&scanner, "last")))
		{
			scanner.position = nulls_position;
			break;
		}
		if (is_bare && (token_is_keyword(&scanner, "asc") || token_is_keyword(&scanner, "desc") ||
						token_is_keyword(&scanner, "using")))
			break;
		nulls_position = is_bare && token_is_keyword(&scanner, "nulls") ? scanner.position : -1;
		previous_token = scanner.token;
	}
	scanner_finish(scanner.state);
	return scanner.position;
}

static SortListItem *
split_sort_item(const char *text)
{
	SortListItem *item = palloc(sizeof(SortListItem));
	int position = sort_options_position(text);
	const char *query = psprintf("1 ORDER BY 1 %s", text + position);
	SelectStmt *parsed = castNode(
		SelectStmt, linitial_node(RawStmt, raw_parser(query, RAW_PARSE_PLPGSQL_EXPR))->stmt);
	SelectStmt *bare = makeNode(SelectStmt);

	bare->targetList = parsed->targetList;
	bare->sortClause = parsed->sortClause;
	if (list_length(parsed->sortClause) != 1 || !equal(parsed, bare))
		raise_not_one_expression();
	*item = (SortListItem){trim_space(text, position), text + position};
	return item;
}

List *
split_sort_list(const char *text, const List *names)
{
	List *items = NIL;

	do
	{
		int length;

		text = quote_sort_key(skip_space(text), names);
		length = leading_expression(text);
		if (length == UNBALANCED)
			raise_not_one_expression();
		items = lappend(items, split_sort_item(pnstrdup(text, length)));
		check_item_count(items);
		text += length;
	} while (*text++ == ',');
	return items;
}
