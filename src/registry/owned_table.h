/*
 * Creates a table that a stored object owns, or adapts it to a new definition. A table is adapted
 * in place, so that its grants, policies, indexes and triggers stay.
 */
#ifndef HIERROLL_REGISTRY_OWNED_TABLE_H
#define HIERROLL_REGISTRY_OWNED_TABLE_H

#include "registry/owned_column.h"
#include "registry/stored_object.h"

typedef enum OwnedKeyKind
{
	OWNED_KEY_NONE,
	OWNED_KEY_PRIMARY,
	OWNED_KEY_NULLABLE, /* unique, with NULL as a value like any other */
	OWNED_KEY_INDEX		/* a plain index; a table with such a key is made anew, never adapted */
} OwnedKeyKind;

typedef struct OwnedTable
{
	const char *schema; /* neither is quoted */
	const char *name;
	const char *comment; /* may be NULL */
	List *columns;		 /* of OwnedColumn */

	/* If not 0, the table gets this fillfactor unless it has one, which may be the user's. */
	int fillfactor;

	OwnedKeyKind key_kind;
	List *key; /* some of the columns */

	/* This many parts of a nullable key come first in every version, and are NOT NULL. */
	int required_parts;

	/*
	 * Which of the other columns are dropped when the table is adapted. If this is set, all that
	 * have no default. Otherwise just those that an earlier definition made, of which a record is
	 * kept.
	 */
	bool drops_users_columns;
} OwnedTable;

/*
 * Runs as the current user, and returns the table's OID. A table that the object did not make is an
 * error. Columns that give way (give_way.h) get their names here.
 *
 * A column whose type changes is converted, or else set to NULL. If the rows cannot be given the
 * new key, the table is emptied; that is an error while they hold something of a user's.
 */
extern Oid owned_table_define(const StoredObject *object, const OwnedTable *table);

/* Whether that would change the type of one of the table's columns. */
extern bool owned_table_changes_type(const OwnedTable *table, Oid relid);

/* Quoted, with its schema. */
extern char *owned_table_name(const OwnedTable *table);

/* What CREATE TABLE takes: the name, and the columns in parentheses. */
extern char *owned_table_sql(const OwnedTable *table);

#endif
