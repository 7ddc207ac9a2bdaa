/*
 * One index finds a node's whole branch, for the bridge: a btree on branch_start where the table
 * has that column, and otherwise a GIN index on the ancestors, which takes ten times as long to
 * build. Two more find the tops and each node's children. A user's own index serves as well as
 * ours.
 */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "utils/builtins.h"

#include "pg/ddl.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "registry/lend_create.h"
#include "stored/ddl/node_indexes.h"
#include "stored/stored_tables.h"

static void
build_index(const StoredHierarchy *stored, Oid relid, const char *definition)
{
	List *lent = create_right_lend(stored->object);

	run_ddl("CREATE INDEX ON %s %s", quote_relation(relid), definition);
	create_right_take_back(stored->object, lent);
}

static void
build_btree(const StoredHierarchy *stored, Oid relid, const char *column)
{
	if (!column_leads_index(relid, column, BTREE_AM_OID))
		build_index(stored, relid, psprintf("(%s)", quote_identifier(column)));
}

void
node_indexes_build(const StoredHierarchy *stored, Oid relid)
{
	const char *start = node_table_later_name(stored, relid, BRANCH_START_COLUMN);

	if (start != NULL)
		build_btree(stored, relid, start);
	else if (!column_leads_index(relid, "ancestors", GIN_AM_OID))
		build_index(stored, relid, "USING gin (ancestors pg_catalog.array_ops)");
	build_btree(stored, relid, "depth");
	build_btree(stored, relid, "parent_id");
}

bool
node_indexes_lead_down(Oid relid)
{
	return column_leads_index(relid, "depth", BTREE_AM_OID) &&
		   column_leads_index(relid, "parent_id", BTREE_AM_OID);
}
