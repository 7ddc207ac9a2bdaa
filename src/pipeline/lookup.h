/* SQL over an executable's source rows that follows their references. */
#ifndef HIERROLL_PIPELINE_LOOKUP_H
#define HIERROLL_PIPELINE_LOOKUP_H

#include "lib/stringinfo.h"

#include "pipeline/pipeline.h"

/* A FROM clause that gains a join whenever an expression needs one. */
typedef struct RowQuery
{
	Executable *executable;
	const char *alias;
	StringInfoData from;
	List *joined;		  /* of Reference */
	List *joined_aliases; /* of the target rows that they lead to */
	int depth;
} RowQuery;

/* `rows` is a FROM item with the columns of SourceRows. */
extern RowQuery *row_query(Executable *executable, const char *rows);

extern char *source_value(const RowQuery *query, SqlExpr *value);

/* What the target is to hold. If `provisional`, a required reference may get a stand-in. */
extern char *target_value(RowQuery *query, const Field *field, bool provisional);

/* Conditions on a reference, and its source values as text. */
extern char *reference_is_set(const RowQuery *query, const Reference *reference);
extern char *parent_is_in_target(RowQuery *query, const Reference *reference);
extern char *reference_text(const RowQuery *query, const Reference *reference);

/* Whether it leads to one of these executables' rows; if `allowed`, one that criteria reach. */
extern char *parent_is_taken(RowQuery *query, const Reference *reference, const List *parents,
							 bool allowed);

/* Whether the child's row names the parent's row. */
extern char *names_parent(const RowQuery *child, const Reference *reference,
						  const RowQuery *parent);

/* Whether it holds the parent's source key itself, so that the parent's source is not needed. */
extern bool holds_parent_key(const Reference *reference);

extern WriteTarget *describe_key(const Executable *executable);

#endif
