/* Redefines a view of a hierarchy, keeping its grants, its options and the views on it. */
#ifndef HIERROLL_VIEW_H
#define HIERROLL_VIEW_H

#include "summary/tables.h"

typedef struct View
{
	const char *schema;
	const char *name;
	const char *comment;
	List *columns;	  /* of TableColumn */
	const char *rows; /* a SELECT that has at least those columns */
} View;

/* Cuts the view, if it exists, loose from its tables, so that their columns can be changed. */
extern void view_detach(const StoredObject *object, const char *schema, const char *name);
extern void view_define(const StoredObject *object, const View *view);

/* What the DDL of tables shares with that of views. */
extern void run_ddl(const char *format, ...) pg_attribute_printf(1, 2);
extern char *column_type(const TableColumn *column);
extern void comment_on_column(const char *relation, const TableColumn *column);

#endif
