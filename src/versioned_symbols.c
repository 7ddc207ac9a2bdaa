/*
 * Second symbols for the routines that 0.1.0 had, by which today's SQL calls them.
 *
 * A session keeps the library that it loaded, even after the package and the extension have been
 * updated. 0.1.0's library checks no version, and would misread the new arguments and tables. It
 * lacks these symbols, so such a session gets an error instead. Later libraries compare versions
 * (pg/version.h), and so a new routine needs no entry here.
 *
 * Triggers, is_ancestor and the types keep their one symbol, so that writers and policies go on
 * working in such a session.
 */
#include "postgres.h"

#include "fmgr.h"

#include "pg/compat.h"
#include "pg/version.h"

#define VERSIONED_SYMBOL(name)                                                                     \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	SQL_FUNCTION(name##_0_2);                                                                      \
	Datum name##_0_2(PG_FUNCTION_ARGS)                                                             \
	{                                                                                              \
		return name(fcinfo);                                                                       \
	}                                                                                              \
	extern int no_such_variable

VERSIONED_SYMBOL(hierroll_add_measure);
VERSIONED_SYMBOL(hierroll_add_object);
VERSIONED_SYMBOL(hierroll_ancestry);
VERSIONED_SYMBOL(hierroll_ancestry_support);
VERSIONED_SYMBOL(hierroll_build_pipeline);
VERSIONED_SYMBOL(hierroll_chart);
VERSIONED_SYMBOL(hierroll_child_objects);
VERSIONED_SYMBOL(hierroll_create_hierarchy);
VERSIONED_SYMBOL(hierroll_create_pipeline);
VERSIONED_SYMBOL(hierroll_definition_field_uses);
VERSIONED_SYMBOL(hierroll_definition_graph);
VERSIONED_SYMBOL(hierroll_definition_nodes);
VERSIONED_SYMBOL(hierroll_definition_sql);
VERSIONED_SYMBOL(hierroll_definition_variables);
VERSIONED_SYMBOL(hierroll_drill);
VERSIONED_SYMBOL(hierroll_drop_definition);
VERSIONED_SYMBOL(hierroll_drop_hierarchy);
VERSIONED_SYMBOL(hierroll_drop_measure);
VERSIONED_SYMBOL(hierroll_drop_pipeline);
VERSIONED_SYMBOL(hierroll_flatten);
VERSIONED_SYMBOL(hierroll_flatten_support);
VERSIONED_SYMBOL(hierroll_import_definition);
VERSIONED_SYMBOL(hierroll_preview);
VERSIONED_SYMBOL(hierroll_problems);
VERSIONED_SYMBOL(hierroll_reconcile);
VERSIONED_SYMBOL(hierroll_refresh);
VERSIONED_SYMBOL(hierroll_remove_object);
VERSIONED_SYMBOL(hierroll_rollup);
VERSIONED_SYMBOL(hierroll_rollup_support);
VERSIONED_SYMBOL(hierroll_run_definition);
VERSIONED_SYMBOL(hierroll_run_pipeline);
VERSIONED_SYMBOL(hierroll_schedule);
VERSIONED_SYMBOL(hierroll_set_mapping);
VERSIONED_SYMBOL(hierroll_set_owner);
VERSIONED_SYMBOL(hierroll_track_changes);
VERSIONED_SYMBOL(hierroll_tree);
VERSIONED_SYMBOL(hierroll_unschedule);
VERSIONED_SYMBOL(hierroll_validate_pipeline);
VERSIONED_SYMBOL(hierroll_verify);

/* The update drops these routines. Until then pg_upgrade needs their symbols. */
#define DROPPED_SYMBOL(name)                                                                       \
	SQL_FUNCTION(name);                                                                            \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		require_current_version();                                                                 \
		elog(ERROR, "function %s has been dropped", #name);                                        \
	}                                                                                              \
	extern int no_such_variable

DROPPED_SYMBOL(hierroll_node_paths);
DROPPED_SYMBOL(hierroll_node_totals);
