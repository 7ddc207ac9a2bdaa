/*
 * A table that is truncated and loaded again looks empty to an older snapshot. For a local table
 * the catalogs show that (pg/snapshot.h), but another server's do not. So a refresh remembers which
 * foreign tables had rows, and does not believe that one of them is empty.
 */
#ifndef HIERROLL_STORED_FOREIGN_SOURCES_H
#define HIERROLL_STORED_FOREIGN_SOURCES_H

#include "stored/refresh_plan.h"

typedef struct ForeignSources
{
	const RefreshPlan *plan;
	bool accept_empty;
	MemoryContext context; /* for the lists */
	List *asked;		   /* by name, since IMPORT FOREIGN SCHEMA makes them anew */
	List *with_rows;	   /* those of them */
} ForeignSources;

/* Call each once its rows have been read. They raise a serialization error. */
extern void foreign_sources_check_nodes(ForeignSources *sources);
extern void foreign_sources_check_facts(ForeignSources *sources);

/* Returns the names to remember for the next refresh. */
extern List *foreign_sources_with_rows(const ForeignSources *sources);

#endif
