/* Redefines a view of a hierarchy, keeping its grants, its options and the views on it. */
#ifndef HIERROLL_STORED_DDL_DEFINE_VIEW_H
#define HIERROLL_STORED_DDL_DEFINE_VIEW_H

#include "pg/guc.h"
#include "registry/owned_table.h"

typedef struct ViewDefinition
{
	const char *schema;
	const char *name;
	const char *comment;
	List *columns;	  /* of OwnedColumn, after columns_give_way if some do */
	const char *rows; /* a SELECT that has at least those columns */
	Oid model;		  /* if valid, a view whose privileges and options a new one takes */
} ViewDefinition;

/* Puts in force the settings that the views' text is written for. */
extern GucScope view_settings_begin(void);

/* "value AS name, ..." for the SQL of each of these OwnedColumns. */
extern char *select_list(const List *values, const List *columns);

/* Whether something of a user's keeps the view from being dropped. */
extern bool view_has_dependents(Oid relid);

/* Cuts the view, if it exists, loose from its tables, so that their columns can be changed. */
extern void view_detach(const StoredObject *object, const char *schema, const char *name);
extern void view_define(const StoredObject *object, const ViewDefinition *view);

#endif
