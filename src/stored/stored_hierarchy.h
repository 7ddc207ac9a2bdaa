/*
 * A stored hierarchy and its measures, as the catalog holds them. To evaluate one:
 *
 *		stored = stored_hierarchy_load(object_open(name, KIND_HIERARCHY, wait));
 *		saved = stored_hierarchy_enter(stored);
 *		stored_hierarchy_check(stored), then stored_measure_check for each measure (check.h)
 *		...
 *		owner_leave(saved);
 */
#ifndef HIERROLL_STORED_STORED_HIERARCHY_H
#define HIERROLL_STORED_STORED_HIERARCHY_H

#include "datatype/timestamp.h"

#include "argument/measure.h"
#include "registry/owner.h"

/* The version of a hierarchy's tables and views. Take the next for a release that changes them. */
#define HIERARCHY_FORMAT 2

/* The version of the rules by which a measure's arguments were inferred. */
#define MEASURE_FORMAT 2

typedef struct StoredMeasure
{
	const char *type; /* its measure_type */
	const char *unit;
	const char *facts; /* as source_table_name gives it */
	MeasureSpec spec;  /* without facts.relid until it is checked */

	/* Both NULL unless it has groups, and so a table of its own. Not quoted. */
	const char *target_schema;
	const char *target_name;

	bool live;			   /* whoever may read its table may call live_total */
	const char *time_type; /* the type whose seconds its totals are, such as "date"; or NULL */
	int format;
	bool refreshed;	  /* since it was last defined */
	Measure *measure; /* set by stored_measure_check */
} StoredMeasure;

typedef struct StoredHierarchy
{
	const StoredObject *object;
	const char *nodes; /* as source_table_name gives them */
	const char *edges;
	ShapeSpec spec; /* without the relids until it is checked */
	const char *label;
	const char *attributes;
	int levels;
	bool pad_levels;
	const char *label_separator;
	bool apply_policies;
	bool tracked;	/* by track_changes; replace keeps it */
	int format;		/* of its relations as they are */
	List *measures; /* of StoredMeasure, by type */

	/* Set by stored_hierarchy_check. */
	Shape *shape;
	SqlExpr *label_text; /* of type text; NULL if there is no label, and the id stands in */
	List *details;		 /* of SqlExpr, each named: a composite key's parts, then the attributes */
} StoredHierarchy;

/* Reads the catalog only, so it needs no rights and works when the sources are gone. */
extern StoredHierarchy *stored_hierarchy_load(const StoredObject *object);

/* An unknown one is an error that lists the others, or with missing_ok gives NULL. */
extern StoredMeasure *stored_measure_find(const StoredHierarchy *stored, const char *type,
										  bool missing_ok);

/* The measure_type of each of these StoredMeasures. */
extern List *stored_measure_types(const List *measures);

/* owner_enter, after which a policy that would hide a row is an error unless apply_policies. */
extern SavedRole stored_hierarchy_enter(const StoredHierarchy *stored);

/* These are in rising order of what they affect. */
typedef enum HierarchyChange
{
	HIERARCHY_SAME,
	HIERARCHY_NEW_DETAILS, /* labels, levels, attributes or order, on which no total depends */
	HIERARCHY_NEW_SHAPE
} HierarchyChange;

/* These add or overwrite a checked definition's row, and say whether its arguments changed. */
extern HierarchyChange stored_hierarchy_save(const StoredHierarchy *stored);
extern bool stored_measure_save(const StoredHierarchy *stored, const StoredMeasure *measure);

/* These clear refreshed_at, since the stored rows are no longer those of the definition. */
extern void stored_mark_nodes_stale(const StoredHierarchy *stored);
extern void stored_mark_measure_stale(const StoredHierarchy *stored, const StoredMeasure *measure);

/* Sets refreshed_at for the node table and for these StoredMeasures. DT_NOBEGIN clears it. */
extern void stored_mark_refreshed(const StoredHierarchy *stored, const List *measures,
								  TimestampTz time);

#endif
