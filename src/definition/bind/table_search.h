/*
 * Finds the tables and columns that a document names: by the mapping, else exactly, else ignoring
 * case and underscores. Two matches are an error. A table that is found is locked.
 */
#ifndef HIERROLL_DEFINITION_BIND_TABLE_SEARCH_H
#define HIERROLL_DEFINITION_BIND_TABLE_SEARCH_H

#include "nodes/primnodes.h"

#include "definition/document.h"
#include "definition/graph.h"

/* Where to look for a definition's sources, or for its targets. */
typedef struct TableSearch
{
	List *schemas; /* their names, in order */
	const Doc *mapping;
	const Graph *graph;
	const char *argument; /* of import_definition, which chose the schemas */
	List *own_datasets;	  /* OIDs */
	List *all_datasets;
	List **sought; /* if set, no table is found, and this collects the keys sought in the mapping */
} TableSearch;

typedef struct FoundTable
{
	const TableSearch *search;
	const char *object; /* as the document names it */
	Oid relid;			/* invalid if it was not found */
	List *columns;		/* of RelationColumn */
} FoundTable;

typedef struct FoundColumn
{
	const char *name;
	Oid type; /* below any domain */
	bool is_domain;
	Oid collation;
	bool is_text;
	int32 typmod;
} FoundColumn;

/* A way from one table to its parent. The columns are NULL if they were not found. */
typedef struct Relationship
{
	const char *field; /* "AccountId" */
	const FoundColumn *column;
	FoundTable parent;
	const FoundColumn *key;
} Relationship;

/* A document's name as a name in PostgreSQL: shortened if it is over 63 bytes, but not quoted. */
extern const char *short_name(const char *name);

/* Equal but for case and underscores. */
extern bool names_are_alike(const char *a, const char *b);

/* What the mapping has under the key, or NULL. */
extern const char *mapped_name(const TableSearch *search, const char *key);

/* The table that a source step reads. */
extern FoundTable table_of_source(const TableSearch *sources, const TableSearch *targets,
								  const Step *step);

/*
 * The table that a write step changes. A copy in another database often has its dataset's name, so
 * a step that replaces all rows never takes the table that has exactly that name. The second
 * function gives the name, or NULL for other steps.
 */
extern FoundTable table_of_target(const TableSearch *targets, const Step *step);
extern const char *dataset_named_as_replaced(const Graph *graph, const Step *step);

/* Where a dataset step writes: under its own name, unless the mapping gives another. */
extern RangeVar *dataset_table_name(const TableSearch *targets, const Step *step);

extern const FoundColumn *table_find_column(FoundTable table, const char *field);

/* The name that a new column for the field would have. */
extern const char *column_name_for(FoundTable table, const char *field);

/*
 * Finds the column for a field such as "Account.Owner.Name". It moves `table` along the references,
 * and `path` past their names.
 */
extern const FoundColumn *table_follow_path(FoundTable *table, const char **path);

/* Whether the field is named as Salesforce names an Id or a standard reference. */
extern bool field_is_reference(const char *field);

/* Follows "Account" or "Region__r". Without a foreign key, the parent is `object`, if given. */
extern Relationship table_follow(FoundTable table, const char *relationship, const char *object);

/* These raise an error, which names the place, for what was not found. */
extern FoundTable table_require(FoundTable table, const char *place);
extern const FoundColumn *table_require_column(FoundTable table, const char *field,
											   const char *place);
extern Relationship relationship_require(FoundTable table, Relationship reference,
										 const char *place);

extern bool column_refers(Oid relid, const FoundColumn *column);
extern bool column_is_unique(Oid relid, const FoundColumn *column);

#endif
