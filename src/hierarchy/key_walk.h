/*
 * SQL that goes from some ids to those above or below them, with an index lookup for each. A walk
 * holds a key in columns of its own, and all integers as bigint.
 */
#ifndef HIERROLL_HIERARCHY_KEY_WALK_H
#define HIERROLL_HIERARCHY_KEY_WALK_H

#include "argument/shape.h"
#include "hierarchy/key_lookup.h"

/* A walk holds ids, so parents must compare as those do. Citus cannot run the recursive query. */
extern bool shape_can_walk(const Shape *shape);

/* The last two find the rows that name a node's parents, and those that name it as a parent. */
extern KeyLookup nodes_by_id(const Shape *shape);
extern KeyLookup rows_by_child(const Shape *shape);
extern KeyLookup rows_by_parent(const Shape *shape);

/* The names of a walk's columns, each with the prefix. */
extern List *walk_columns(const Shape *shape, const char *prefix);

/* An operand that has the type and collation of the nth of those already. */
extern SqlExpr *walk_column(const Shape *shape, int nth, const char *sql);

/* A key that compares as the id does, cast as a walk holds it; and the same as a select list. */
extern List *walk_key(const Shape *shape, const List *key);
extern char *walk_key_sql(const Shape *shape, const List *key);

/*
 * The items hierroll_up and hierroll_down of a WITH RECURSIVE. They have each key once, also those
 * that the query `start` gives and those that no node has, and end at a loop.
 */
extern char *walk_up_sql(const Shape *shape, const char *start);
extern char *walk_down_sql(const Shape *shape, const char *start);

#endif
