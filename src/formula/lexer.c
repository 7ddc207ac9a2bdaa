/* Splits a formula into tokens. The dialects differ in their quotes, braces and comments. */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"

#include "formula/lexer.h"
#include "pg/strings.h"

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"

static char *
take(Lexer *lexer, int bytes)
{
	char *taken = pnstrdup(lexer->next, bytes);

	lexer->at.character += pg_mbstrlen_with_len(taken, bytes);
	lexer->next += bytes;
	return taken;
}

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A formula copied from a web page often has UTF-8's no-break spaces. */
static int
space_length(const char *text)
{
	if (starts_with(text, NO_BREAK_SPACE))
		return strlen(NO_BREAK_SPACE);
	return scanner_isspace(*text) ? 1 : 0;
}

static void
skip_spaces_and_comments(Lexer *lexer)
{
	for (;;)
	{
		const char *text = lexer->next;

		if (space_length(text) > 0)
		{
			lexer->next += space_length(text);
			lexer->at.character++;
		}
		else if (starts_with(text, "/*"))
		{
			const char *end = strstr(text + 2, "*/");

			if (end == NULL)
				formula_error(lexer->at, ERRCODE_SYNTAX_ERROR, "syntax error: unterminated comment",
							  NULL);
			take(lexer, end + 2 - text);
		}
		else if (traits_at(lexer->at)->has_line_comments && starts_with(text, "-- "))
			take(lexer, strcspn(text, "\r\n"));
		else
			return;
	}
}

/* The value of \uXXXX, or 0. */
static pg_wchar
unicode_escape(const char *text)
{
	if (!starts_with(text, "\\u"))
		return 0;
	for (int i = 2; i < 6; i++)
		if (!isxdigit((unsigned char) text[i]))
			return 0;
	return strtoul(pnstrdup(text + 2, 4), NULL, 16);
}

/* Appends what an escape stands for, and returns its length. An unknown one keeps its backslash. */
static int
append_escape(StringInfo out, const char *text)
{
	static const char names[] = "nrtbf\\\"'", meanings[] = "\n\r\t\b\f\\\"'";
	const char *name = text[1] != '\0' ? strchr(names, text[1]) : NULL;
	unsigned char encoded[MAX_UNICODE_EQUIVALENT_STRING + 1];
	pg_wchar code = unicode_escape(text);
	int length = 6;

	if (name != NULL)
	{
		appendStringInfoChar(out, meanings[name - names]);
		return 2;
	}
	if (is_utf16_surrogate_first(code) && is_utf16_surrogate_second(unicode_escape(text + 6)))
	{
		code = surrogate_pair_to_codepoint(code, unicode_escape(text + 6));
		length = 12;
	}
	if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
	{
		appendStringInfoChar(out, '\\');
		return 1;
	}
	pg_unicode_to_server(code, encoded);
	appendStringInfoString(out, (char *) encoded);
	return length;
}

static char *
take_quoted(Lexer *lexer)
{
	const char *text = lexer->next;
	StringInfoData out;
	int length = 1;
	char *result;

	initStringInfo(&out);
	while (text[length] != text[0])
	{
		if (text[length] == '\0')
			formula_error(lexer->at, ERRCODE_SYNTAX_ERROR, "syntax error: unterminated quotation",
						  "A backslash inside quotes is written twice.");
		if (text[length] == '\\')
			length += append_escape(&out, text + length);
		else
			appendStringInfoChar(&out, text[length++]);
	}
	take(lexer, length + 1);
	result = pstrdup(out.data);
	pfree(out.data);
	return result;
}

static Token
take_braced(Lexer *lexer)
{
	Token token = {TOKEN_FIELD, lexer->at};
	size_t length = strcspn(lexer->next + 1, "{}");
	char *name;

	if (lexer->next[length + 1] != '}')
		formula_error(token.at, ERRCODE_SYNTAX_ERROR, "syntax error: \"{\" has no \"}\"", NULL);
	name = take(lexer, length + 2);
	token.text = trim_space(name + 1, length);
	if (token.text[0] == '$' || token.text[0] == '!')
	{
		token.kind = TOKEN_VARIABLE;
		token.text++;
	}
	return token;
}

static int
number_length(const char *text)
{
	int length = strspn(text, DIGITS);

	if (text[length] == '.' && text[length + 1] != '.')
		length += 1 + strspn(text + length + 1, DIGITS);
	if (text[length] == 'e' || text[length] == 'E')
	{
		int first = length + (text[length + 1] == '+' || text[length + 1] == '-' ? 2 : 1);

		if (isdigit((unsigned char) text[first]))
			length = first + strspn(text + first, DIGITS);
	}
	return length;
}

static bool
in_word(const char *text)
{
	if (IS_HIGHBIT_SET(*text))
		return space_length(text) == 0;
	return isalnum((unsigned char) *text) || *text == '_';
}

static int
word_length(const char *text, const DialectTraits *traits)
{
	int length = 0;

	while (in_word(text + length) || (text[length] == '.' && in_word(text + length + 1)))
		length += pg_encoding_mblen(GetDatabaseEncoding(), text + length);
	if (traits->has_date_literals && text[length] == ':')
	{
		length += 1 + strspn(text + length + 1, " ");
		length += strspn(text + length, DIGITS);
	}
	return length;
}

static int
symbol_length(const char *text)
{
	static const char *const pairs[] = {"==", "!=", "<>", "<=", ">=", "&&", "||", ".."};

	for (int i = 0; i < lengthof(pairs); i++)
		if (starts_with(text, pairs[i]))
			return 2;
	return 1;
}

Token
lexer_next(Lexer *lexer)
{
	const DialectTraits *traits = traits_at(lexer->at);
	const char *text;
	Position at;

	skip_spaces_and_comments(lexer);
	text = lexer->next;
	at = lexer->at;

	if (*text == '\0')
		return (Token){TOKEN_END, at, ""};
	if (*text == '{' && traits->has_braces)
		return take_braced(lexer);
	if (*text == traits->field_quote)
		return (Token){TOKEN_FIELD, at, take_quoted(lexer)};
	if (*text == '"' || *text == '\'')
		return (Token){TOKEN_STRING, at, take_quoted(lexer)};

	/* SOQL does not quote its dates. */
	if (traits->has_date_literals && strspn(text, DIGITS) == 4 && text[4] == '-')
		return (Token){TOKEN_STRING, at, take(lexer, strspn(text, DIGITS "TZ:.+-"))};
	if (isdigit((unsigned char) text[*text == '.' ? 1 : 0]))
		return (Token){TOKEN_NUMBER, at, take(lexer, number_length(text))};
	if (in_word(text))
		return (Token){TOKEN_WORD, at, take(lexer, word_length(text, traits))};
	return (Token){TOKEN_SYMBOL, at, take(lexer, symbol_length(text))};
}
