/* Applies a table's row-level policies to a row that is not in the table. */
#ifndef HIERROLL_PG_ROW_POLICIES_H
#define HIERROLL_PG_ROW_POLICIES_H

#include "nodes/pg_list.h"

typedef struct RowPolicies
{
	Oid relid;
	List *conditions;
	List *columns; /* the names of those that they depend on, but for generated ones */
} RowPolicies;

/* Those that a SELECT by the current user would apply, or NULL if it would apply none. */
extern const RowPolicies *row_policies_find(Oid relid);

/* Whether they show a row. It has a value for each of the policies' columns, in their order. */
extern bool row_policies_show(const RowPolicies *policies, const NullableDatum *values);

#endif
