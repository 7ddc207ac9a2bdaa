/* Makes a table of a hierarchy, or adapts it, keeping its grants and what users added to it. */
#ifndef HIERROLL_STORED_DDL_DEFINE_TABLE_H
#define HIERROLL_STORED_DDL_DEFINE_TABLE_H

#include "stored/stored_tables.h"

typedef struct TableDefinition
{
	const char *schema;
	const char *name;
	const char *comment;
	List *columns; /* of TableColumn */
	List *key;	   /* some of those */
	bool grouped;
} TableDefinition;

extern void table_define(const StoredHierarchy *stored, const TableDefinition *table);

/* Quoted, with its schema. */
extern char *table_name(const TableDefinition *table);

/* These serve views as well. */
extern char *column_type(const TableColumn *column);
extern void comment_on_column(const char *relation, const TableColumn *column);

#endif
