/* Asks the planner what a lookup costs, so that any index that serves counts, on partitions too. */
#include "postgres.h"

#include "catalog/pg_am_d.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/typcache.h"

#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"
#include "stored/incremental/changes/index_need.h"

/* Reading this many rows takes a few milliseconds. */
#define SMALL_SOURCE_ROWS 10000

bool
source_is_small(const Scope *source)
{
	return query_plan(psprintf("SELECT FROM %s", source->from), NULL)->planTree->plan_rows <=
		   SMALL_SOURCE_ROWS;
}

/* The engine compares other types by their bytes, or by their fields, as no index does. */
static bool
compares_as_sql_does(const List *key)
{
	ListCell *cell;

	foreach (cell, key)
	{
		Oid type = getBaseType(((SqlExpr *) lfirst(cell))->type);
		const TypeCacheEntry *entry =
			lookup_type_cache(type, TYPECACHE_HASH_PROC | TYPECACHE_LT_OPR);

		if (type_is_rowtype(type) || !OidIsValid(entry->hash_proc) || !OidIsValid(entry->lt_opr))
			return false;
	}
	return true;
}

static Node *
indexed_expression(const Scope *source, const SqlExpr *part)
{
	const Query *query =
		query_analyze(psprintf("SELECT %s FROM %s", part->sql, source->from), NULL);
	Node *expression = (Node *) linitial_node(TargetEntry, query->targetList)->expr;

	while (IsA(expression, RelabelType) || IsA(expression, CollateExpr))
		expression = IsA(expression, RelabelType) ? (Node *) ((RelabelType *) expression)->arg
												  : (Node *) ((CollateExpr *) expression)->arg;
	return expression;
}

/* Returns NULL if no index can have that part. */
static char *
index_column_sql(const Scope *source, const SqlExpr *part)
{
	Node *expression = indexed_expression(source, part);
	const char *sql = deparse_expression(
		expression, deparse_context_for(source->alias, source->relid), false, false);

	if (contain_mutable_functions((Node *) expression_planner((Expr *) expression)) ||
		!contain_var_clause(expression))
		return NULL;
	return psprintf(
		IsA(expression, Var) ? "%s%s" : "(%s)%s", sql,
		part->collation == exprCollation(expression) ? "" : quote_collate_clause(part->collation));
}

/* The planner passes over an index on a column that has few values, and would over another. */
static bool
has_unused_index(const KeyLookup *lookup)
{
	const SqlExpr *part = linitial(lookup->key);
	const Var *column = (Var *) indexed_expression(lookup->scope, part);
	Oid relid = lookup->scope->relid;

	return list_length(lookup->key) == 1 && IsA(column, Var) &&
		   column->varcollid == part->collation &&
		   column_leads_index(relid, get_attname(relid, column->varattno, false),
							  lookup->array ? GIN_AM_OID : BTREE_AM_OID);
}

/* Returns NULL if no index would help. */
static char *
index_statement(const KeyLookup *lookup)
{
	const List *key =
		lookup->array ? list_make1(unconstify(SqlExpr *, lookup->array)) : lookup->key;
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, key)
	{
		char *column = index_column_sql(lookup->scope, lfirst(cell));

		if (column != NULL)
			columns = lappend(columns, column);
	}
	if (columns == NIL || has_unused_index(lookup))
		return NULL;
	return psprintf("CREATE INDEX ON %s %s(%s%s)", quote_relation(lookup->scope->relid),
					lookup->array ? "USING gin " : "", join_strings(columns, ", "),
					lookup->is_range ? " text_pattern_ops" : "");
}

const char *
lookups_obstacle(const List *lookups, List **statements)
{
	List *missing = NIL;
	ListCell *cell;

	foreach (cell, lookups)
	{
		const KeyLookup *lookup = lfirst(cell);
		bool is_comparable = compares_as_sql_does(lookup->key);
		char *statement;

		if (is_comparable && key_lookup_beats_scan(lookup, 1))
			continue;
		statement = is_comparable ? index_statement(lookup) : NULL;
		if (statement == NULL)
			return psprintf("no index can find the rows concerned in %s",
							quote_relation(lookup->scope->relid));
		missing = lappend(missing, statement);
	}
	foreach (cell, missing)
		*statements = append_unique_string(*statements, lfirst(cell));
	return missing ? INDEX_IS_MISSING : NULL;
}

const char *
large_lookups_obstacle(const List *lookups, List **statements)
{
	List *large = NIL;
	ListCell *cell;

	foreach (cell, lookups)
	{
		KeyLookup *lookup = lfirst(cell);

		if (!compares_as_sql_does(lookup->key) || !source_is_small(lookup->scope))
			large = lappend(large, lookup);
	}
	return lookups_obstacle(large, statements);
}

GucScope
lookups_set_planner(void)
{
	GucScope settings = guc_scope_begin();

	prefer_index_lookups();
	guc_set("enable_nestloop", "off");
	return settings;
}
