/* The SQL of a writeback. */
#ifndef HIERROLL_WRITEBACK_STATEMENTS_H
#define HIERROLL_WRITEBACK_STATEMENTS_H

#include "nodes/bitmapset.h"

#include "writeback/writeback.h"

/* The name under which every statement reads its rows, and their last column: 0, 1, 2, ... */
#define INCOMING_ROWS "incoming"
#define ROW_NUMBER_COLUMN "hierroll_row"

typedef struct WrittenColumn
{
	const char *name;
	const char *quoted;
	Oid declared_type;
	Oid type; /* in which values wait: no domain, and no length that a cast would cut them to */
	int32 typmod;
	Oid collation;
	Oid sequence; /* behind its default, if any */
	bool is_key;
	bool is_updated;
} WrittenColumn;

typedef struct WriteTarget
{
	const char *quoted;
	WriteAction action;
	List *columns;	   /* of WrittenColumn */
	List *key;		   /* some of those */
	bool updates_rows; /* whether a matched row can need an UPDATE */
	bool has_identity;
	bool refers_to_itself;
} WriteTarget;

extern WriteTarget *describe_write_target(const Writeback *writeback);

/* An expression as the column would hold it, and whether a row of the target holds it. */
extern char *as_column_value(const WrittenColumn *column, const char *value);
extern char *column_equals(const char *alias, const WrittenColumn *column, const char *value);

/* Casts the source's leading columns, and passes on some more. */
extern char *source_statement(const WriteTarget *target, const char *source, int further_columns);

/* Gives one repeated key, as text. */
extern char *repeated_key_statement(const WriteTarget *target);

/* Gives the row number of each match, and whether it needs writing. */
extern char *match_statement(const WriteTarget *target);

/* Inserts the rows whose key has NULL in just these parts. */
extern char *insert_statement(const WriteTarget *target, const Bitmapset *null_parts);

/* Without `compare`, it takes for granted that every match differs. */
extern char *update_statement(const WriteTarget *target, bool compare);
extern char *delete_statement(const WriteTarget *target);

/* Gives the number of visible rows that the DELETE, or else the UPDATE, is to change. */
extern char *count_statement(const WriteTarget *target, bool deleting);
extern char *advance_sequence_statement(const WrittenColumn *column);

#endif
