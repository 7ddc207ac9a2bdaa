/* The SELECTs that a graph's steps become. Each has a name, by which later ones read it. */
#ifndef HIERROLL_DEFINITION_BIND_SELECT_H
#define HIERROLL_DEFINITION_BIND_SELECT_H

#include "lib/stringinfo.h"

#include "definition/bind/sql_value.h"
#include "definition/graph.h"
#include "pg/rowstore.h"

typedef struct Column
{
	const char *name; /* as the document has it */
	const char *quoted;
	uint32 hash;
	bool is_needed;
	SqlValue value;

	/* Most columns only pass one on. They have no SQL or uses, but that column and its alias. */
	struct Column *origin;
	const char *origin_alias;

	List *arms; /* in a UNION, the SQL over each input */
} Column;

typedef struct Select
{
	const Step *step;
	int number;		  /* higher than its inputs' */
	const char *name; /* not quoted, and at most 63 bytes */
	List *columns;
	const char *distinct; /* goes before the columns; or NULL */
	const char *clauses;  /* FROM and all after it; NULL for the UNION ALL of the inputs */
	List *inputs;		  /* of Select, once for each time that it is read */
	List *uses;			  /* the columns that it needs whichever of its own are needed */
	bool is_cheap;		  /* a scan that is better repeated than stored */
	bool hides_statistics;

	/* exec/stage.c sets and uses the rest. */
	int readers; /* the selects that read it */
	int size;	 /* of it and all that is inlined in it */
	bool is_stage;
	int waiting;	 /* the statements that have yet to read its rows */
	RowStore *store; /* its rows, once they are computed */
} Select;

extern SqlValue sql_of_column(Column *column, const char *alias);

extern Column *select_find(const Select *select, const char *name);

/* Refuses a name that is taken. */
extern Column *select_add(Select *select, const char *name, SqlValue value);

/* Replaces a column of that name. */
extern Column *select_put(Select *select, const char *name, SqlValue value);

/* For a column of our own making: changes a name that is taken. */
extern Column *select_add_spare(Select *select, const char *name, SqlValue value);

/* The caller knows that the name is free. */
extern Column *select_pass(Select *select, Column *origin, const char *alias);
extern void select_pass_all(Select *select, const Select *input, const char *alias);

/* Records that the clauses read a value or an input, and returns its SQL. */
extern char *select_use(Select *select, SqlValue value);
extern char *select_read(Select *select, Select *input, const char *alias);

/* With only the needed columns. */
extern void select_print(StringInfo sql, const Select *select);

#endif
