/* Splits a formula of any dialect into tokens. */
#ifndef HIERROLL_FORMULA_LEXER_H
#define HIERROLL_FORMULA_LEXER_H

#include "formula/tree.h"

typedef enum TokenKind
{
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_FIELD, /* in braces, or in the dialect's quotes for fields */
	TOKEN_VARIABLE,
	TOKEN_WORD,
	TOKEN_SYMBOL,
} TokenKind;

typedef struct Token
{
	TokenKind kind;
	Position at;
	const char *text; /* without its quotes and escapes */
} Token;

typedef struct Lexer
{
	const char *next;
	Position at; /* of `next` */
} Lexer;

extern Token lexer_next(Lexer *lexer);

#endif
