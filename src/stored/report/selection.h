/* The arguments by which a report picks a hierarchy, a measure, a node and a group. */
#ifndef HIERROLL_STORED_REPORT_SELECTION_H
#define HIERROLL_STORED_REPORT_SELECTION_H

#include "pg/compat.h"
#include "stored/stored_tables.h"

typedef struct Selection
{
	StoredHierarchy *stored;
	StoredMeasure *measure;
	Oid table;	  /* that holds the measure's values */
	List *groups; /* of OwnedColumn */
	Oid id_type;

	/* A NULL node_text is no node. */
	const char *node_text;
	Datum node_id;

	/* A parameter for each of the groups; or none, if no group was picked. */
	ParamListInfo group_values;
	const char *group_text; /* ", name = value" for each */
} Selection;

/*
 * Reads hierarchy, measure_type, group_values and the argument that names a node, under the
 * caller's settings. A report that takes no node passes NULL.
 */
extern Selection *selection_read(FunctionCallInfo fcinfo, const char *node_argument);

/* The same for a report that takes only hierarchy and measure_type. */
extern Selection *selection_read_measure(FunctionCallInfo fcinfo);

/* Reads just group_values, for a selection that has its groups. */
extern void selection_read_groups(Selection *selection, FunctionCallInfo fcinfo);

/* " AND ..." that keeps the picked group, given the SQL of each group's value. */
extern char *selection_group_condition(const Selection *selection, const List *group_sql,
									   QueryInputs *inputs);

/* The rest are for a measure that has been checked. */

/* The same over its facts, but for the period: other periods' facts may count in that too. */
extern char *selection_fact_condition(const Selection *selection, QueryInputs *inputs);

/* The picked period, or ANY_PERIOD. A day that lies in none gives BEFORE_ALL_PERIODS. */
extern Period selection_period(const Selection *selection);

/* Has the measure give just the facts that the picked period's row covers. */
extern void selection_narrow_timing(const Selection *selection);

NORETURN extern void selection_no_such_node(const Selection *selection);
NORETURN extern void selection_wrong_groups(const Selection *selection);

/* Converts an id of any type. Returns false for an integer too large to be one. */
extern bool convert_id(Datum value, Oid type, Oid id_type, Datum *id);

#endif
