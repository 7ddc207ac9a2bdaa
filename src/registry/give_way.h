/*
 * A column that a later release adds may meet a name that a user has, or takes afterwards. The
 * user's name wins, and ours gains "_" until it is free. It then keeps that name, since tools may
 * have come to use it.
 */
#ifndef HIERROLL_REGISTRY_GIVE_WAY_H
#define HIERROLL_REGISTRY_GIVE_WAY_H

#include "registry/owned_column.h"
#include "registry/stored_object.h"

/* The name to try after that many others. One that has no room for more loses its end. */
extern char *with_underscores(const char *name, int count);

/* Marks the column as one that gives way, and returns it. */
extern OwnedColumn *giving_way(OwnedColumn *column);

/* The position among the columns of the marked one that stands for that name, or -1. */
extern int position_standing_for(const List *columns, const char *name);

/*
 * Sets the names of the marked ones among the columns that a table or view is about to be given.
 * One that is there already, under a name that another of them needs, is renamed, so that users'
 * views go on reading it. The OID is invalid for a relation that is yet to be made.
 */
extern void columns_give_way(const StoredObject *object, Oid relid, const List *columns);

/* Returns those of these marked columns that the relation was given, and sets their names. */
extern List *given_way_columns(const StoredObject *object, Oid relid, const List *columns);

/* Whether the relation has all these marked columns, be it without a record of them. */
extern bool has_given_way_columns(const StoredObject *object, Oid relid, const List *columns);

#endif
