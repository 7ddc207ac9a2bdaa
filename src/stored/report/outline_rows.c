/* Writes the SQL that finds and orders a node's values, and makes a node of the row. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"

#include "pg/quote.h"
#include "stored/report/outline_rows.h"

char *
outline_values_condition(const Selection *selection, QueryInputs *inputs)
{
	List *group_sql = NIL;
	ListCell *cell;
	int type =
		query_add_param(inputs, TEXTOID, CStringGetTextDatum(selection->measure->type), false);

	foreach (cell, selection->groups)
		group_sql = lappend(
			group_sql, psprintf("s.%s", quote_identifier(((OwnedColumn *) lfirst(cell))->name)));
	return psprintf("%s AND s.measure_type OPERATOR(pg_catalog.=) $%d%s",
					quote_equality("s.node_id", "n.node_id", selection->id_type), type,
					selection_group_condition(selection, group_sql, inputs));
}

/* A node has no sort_order between a replace and the next refresh. */
char *
outline_sibling_order(const Selection *selection, Oid nodes)
{
	const char *column = node_table_later_name(selection->stored, nodes, SORT_ORDER_COLUMN);

	return psprintf("%sn.depth IS NULL, s.total_value DESC NULLS LAST, n.label, n.node_id",
					column ? psprintf("n.%s, ", quote_identifier(column)) : "");
}

static char *
row_text(TupleTableSlot *row, int column)
{
	return row->tts_isnull[column] ? pstrdup("") : TextDatumGetCString(row->tts_values[column]);
}

static char *
node_label(TupleTableSlot *row, bool is_top)
{
	char *label = row_text(row, OUTLINE_LABEL);

	for (char *c = label; *c != '\0'; c++)
		if ((unsigned char) *c < ' ' || *c == '\x7f')
			*c = ' ';
	if (is_top && !row->tts_isnull[OUTLINE_STATUS])
		return psprintf("%s (%s)", label, row_text(row, OUTLINE_STATUS));
	return label;
}

void
outline_node_fill(OutlineNode *node, TupleTableSlot *row, bool is_top)
{
	node->label = node_label(row, is_top);
	for (int i = 0; i < FACT_SETS; i++)
	{
		node->nulls[i] = row->tts_isnull[OUTLINE_FIRST_VALUE + i];
		if (!node->nulls[i])
			node->values[i] =
				PointerGetDatum(PG_DETOAST_DATUM_COPY(row->tts_values[OUTLINE_FIRST_VALUE + i]));
	}
	if (!node->nulls[ALL_FACTS])
		node->amount = DatumGetFloat8(
			DirectFunctionCall1(numeric_float8_no_overflow, node->values[ALL_FACTS]));
	if (!isfinite(node->amount))
		node->amount = 0;
}
