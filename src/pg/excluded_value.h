/* Asks the planner whether a query leaves out the rows that have some value. */
#ifndef HIERROLL_PG_EXCLUDED_VALUE_H
#define HIERROLL_PG_EXCLUDED_VALUE_H

/*
 * Whether each scan of the table that the SELECT needs, behind views too, has a condition that
 * fails where a column of type text has this value. That also holds if it needs no scan.
 */
extern bool query_excludes_value(const char *sql, Oid relid, const char *column, const char *value);

#endif
