/*
 * A JSON or XML document as one kind of tree, read by PostgreSQL's own parsers.
 *
 * An XML element is an object whose keys may repeat, or a scalar if it holds no element.
 * Keys are matched ignoring case. A NULL Doc has no members, so lookups can be chained.
 */
#ifndef HIERROLL_DEFINITION_DOCUMENT_H
#define HIERROLL_DEFINITION_DOCUMENT_H

#include "nodes/pg_list.h"

#define MAX_DOCUMENT_MB 64
#define MAX_DOCUMENT_DEPTH 100
#define MAX_DOCUMENT_VALUES 4000000

typedef enum DocKind
{
	DOC_NULL,	/* also an empty XML element */
	DOC_STRING, /* also the text of an XML element */
	DOC_NUMBER,
	DOC_BOOLEAN,
	DOC_ARRAY,
	DOC_OBJECT
} DocKind;

typedef struct Doc
{
	DocKind kind;
	const char *key;  /* NULL in an array, and at the top of JSON */
	const char *text; /* a scalar as it was written, less its quoting */
	List *members;	  /* of Doc, in the document's order */
	const struct Doc *parent;
} Doc;

/* XML if it starts with "<", else JSON. A byte-order mark is skipped. */
extern Doc *document_parse(const char *text);

/* The key of such a root is the name of its element. */
extern bool doc_is_xml_root(const Doc *doc);

/* NULL if the key is absent or null. A key that occurs twice is an error. */
extern const Doc *doc_get(const Doc *object, const char *key);

/* For a key with two spellings: `other` if the object has only that, and else `key`. */
extern const char *doc_either_key(const Doc *object, const char *key, const char *other);

/* Of Doc: the elements of an array, the repeats of a key, or a single value. Skips nulls. */
extern List *doc_list(const Doc *object, const char *key);

/* The same for scalars, as a list of char *. */
extern List *doc_texts(const Doc *object, const char *key);

/* A scalar of any kind, or NULL. Each of these refuses a value of the wrong shape. */
extern const char *doc_text(const Doc *object, const char *key);

/* These take an empty string as absent. */
extern const char *doc_required_text(const Doc *object, const char *key);
extern const char *doc_text_or(const Doc *object, const char *key, const char *otherwise);
extern bool doc_bool(const Doc *object, const char *key, bool otherwise);
extern int doc_int(const Doc *object, const char *key, int otherwise);

/* The position of a required value among `choices`, which end with NULL, ignoring case; or -1. */
extern int doc_choice(const Doc *object, const char *key, const char *const *choices);
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
