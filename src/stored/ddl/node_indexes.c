/*
 * One index finds a node's whole branch, for the bridge: a btree on branch_start where the table
 * has that column, and otherwise a GIN index on the ancestors, which takes ten times as long to
 * build. Two more find the tops and each node's children. A user's own index serves as well as
 * ours. With several parents, one more finds the children that have another parent_id.
 */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "commands/defrem.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "registry/catalog.h"
#include "registry/lend_create.h"
#include "stored/ddl/node_indexes.h"
#include "stored/stored_tables.h"

#define SHARED_SUFFIX "shared"

char *
all_parents_sql(const char *prefix)
{
	return psprintf(
		"%1$sancestors[1:pg_catalog.cardinality(pg_catalog.array_positions(%1$sdistances, 1))]",
		prefix);
}

/* A root or a broken node may have one parent that is a node, and still another parent_id. */
static char *
may_be_shared(const char *prefix)
{
	return psprintf("(%1$sdistances[2] OPERATOR(pg_catalog.=) 1 OR "
					"COALESCE(%1$sdepth, 0) OPERATOR(pg_catalog.=) 0)",
					prefix);
}

char *
shared_child_condition(const char *prefix, const char *parent)
{
	return psprintf("%s AND %s OPERATOR(pg_catalog.@>) ARRAY[%s]", may_be_shared(prefix),
					all_parents_sql(prefix), parent);
}

bool
node_index_finds_shared(Oid relid)
{
	return catalog_query("SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid "
						 "WHERE indrelid = $1::oid AND indisvalid AND indexprs IS NOT NULL "
						 "AND relname ~ '_" SHARED_SUFFIX "[0-9]*$'",
						 psprintf("%u", relid)) != NIL;
}

/* An empty name leaves the choice to PostgreSQL. */
static void
build_index(const StoredHierarchy *stored, Oid relid, const char *name, const char *definition)
{
	List *lent = create_right_lend(stored->object);

	run_ddl("CREATE INDEX %s ON %s %s", name, quote_relation(relid), definition);
	create_right_take_back(stored->object, lent);
}

static void
build_btree(const StoredHierarchy *stored, Oid relid, const char *column)
{
	if (!column_leads_index(relid, column, BTREE_AM_OID))
		build_index(stored, relid, "", psprintf("(%s)", quote_identifier(column)));
}

/* With fastupdate, each look-up would have to read a list of pending entries. */
static void
build_shared_index(const StoredHierarchy *stored, Oid relid)
{
	const char *name = ChooseRelationName(get_rel_name(relid), NULL, SHARED_SUFFIX,
										  get_rel_namespace(relid), false);

	build_index(stored, relid, quote_identifier(name),
				psprintf("USING gin ((%s) pg_catalog.array_ops) WITH (fastupdate = off) WHERE %s",
						 all_parents_sql(""), may_be_shared("")));
}

void
node_indexes_build(const StoredHierarchy *stored, Oid relid)
{
	const char *start = node_table_later_name(stored, relid, BRANCH_START_COLUMN);

	if (start != NULL)
		build_btree(stored, relid, start);
	else if (!column_leads_index(relid, "ancestors", GIN_AM_OID))
		build_index(stored, relid, "", "USING gin (ancestors pg_catalog.array_ops)");
	build_btree(stored, relid, "depth");
	build_btree(stored, relid, "parent_id");
	if (stored->spec.several_parents && !node_index_finds_shared(relid))
		build_shared_index(stored, relid);
}

bool
node_indexes_lead_down(Oid relid)
{
	return column_leads_index(relid, "depth", BTREE_AM_OID) &&
		   column_leads_index(relid, "parent_id", BTREE_AM_OID);
}
