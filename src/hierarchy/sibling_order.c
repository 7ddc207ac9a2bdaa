/* Has the query of the nodes rank its rows, which takes one sort, and gives each node its rank. */
#include "postgres.h"

#include "catalog/pg_type_d.h"

#include "hierarchy/sibling_order.h"

KeyColumn *
sibling_order_select(const Shape *shape, KeyTable *nodes)
{
	SqlExpr *rank = palloc0(sizeof(SqlExpr));

	rank->sql = psprintf("pg_catalog.dense_rank() OVER (ORDER BY %s)", shape->order_by->sql);
	rank->type = INT8OID;
	rank->typmod = -1;
	return key_table_add(nodes, list_make1(rank), &word_layout);
}

int32 *
sibling_order_ranks(KeyColumn *row_ranks, const int32 *node_of_row, const EdgeSet *edges)
{
	int32 *ranks = new_zeroed_array(int32, ids_count(edges->ids));

	/* The rows come in order, so going backward leaves each node with its first. */
	for (int32 row = key_column_rows(row_ranks) - 1; row >= 0; row--)
		if (node_of_row[row] != NO_KEY)
			ranks[node_of_row[row]] = row_ranks->keys.entries[row];
	key_column_free(row_ranks);
	return ranks;
}
