/* Writes the SQL that finds and orders a node's values, and makes a node of the row. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"

#include "pg/quote.h"
#include "stored/node_weights.h"
#include "stored/report/outline_rows.h"

char *
outline_values_condition(const Selection *selection, QueryInputs *inputs)
{
	List *group_sql = owned_columns_sql("s.", selection->groups);
	int type =
		query_add_param(inputs, TEXTOID, CStringGetTextDatum(selection->measure->type), false);

	return psprintf("%s AND s.measure_type OPERATOR(pg_catalog.=) $%d%s",
					quote_equality("s.node_id", "n.node_id", selection->id_type), type,
					selection_group_condition(selection, group_sql, inputs));
}

/* A node has no sort_order between a replace and the next refresh. */
char *
outline_sibling_order(const Selection *selection, Oid nodes, const char *total)
{
	const char *column = node_table_later_name(selection->stored, nodes, SORT_ORDER_COLUMN);

	return psprintf("%sn.depth IS NULL, %s DESC NULLS LAST, n.label, n.node_id",
					column ? psprintf("n.%s, ", quote_identifier(column)) : "", total);
}

char *
outline_weights_item(const Selection *selection, Oid nodes)
{
	const char *column = selection->measure->spec.weight
							 ? node_table_later_name(selection->stored, nodes, WEIGHTS_COLUMN)
							 : NULL;

	return psprintf("%s AS weights, ",
					column ? psprintf("n.%s", quote_identifier(column)) : "NULL::pg_catalog.jsonb");
}

char *
outline_weight_sql(const Selection *selection, const char *place, QueryInputs *inputs)
{
	const char *column = "n.weights";
	const char *type;
	const char *weight;

	if (selection->measure->spec.weight == NULL)
		return pstrdup("NULL::numeric");
	type = psprintf("$%d", query_add_param(inputs, TEXTOID,
										   CStringGetTextDatum(selection->measure->type), false));
	weight = stored_weight_sql(column, type, WEIGHT_TO_PARENT);
	if (place != NULL)
		weight = psprintf(
			"COALESCE(%s OPERATOR(pg_catalog.->) (%s OPERATOR(pg_catalog.-) 1)::integer, %s)",
			stored_weight_sql(column, type, WEIGHTS_TO_PARENTS), place, weight);
	return psprintf("%s::numeric", weight);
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
		node->passed = node->total = outline_number(node->values[ALL_FACTS]);
}

Numeric
outline_row_weight(Outline *outline, TupleTableSlot *row)
{
	Datum weight = row->tts_values[OUTLINE_WEIGHT];

	if (row->tts_isnull[OUTLINE_WEIGHT])
	{
		outline->lacks_weights |= outline->selection->measure->spec.weight != NULL;
		return NULL;
	}
	if (DatumGetBool(DirectFunctionCall2(numeric_eq, weight, NumericGetDatum(int64_to_numeric(1)))))
		return NULL;
	return DatumGetNumericCopy(weight);
}

void
outline_node_set_weight(OutlineNode *node, Numeric weight)
{
	node->weight = weight;
	if (weight != NULL)
		node->passed = node->total * outline_number(NumericGetDatum(weight));
	if (!isfinite(node->passed))
		node->passed = 0;
}

double
outline_number(Datum numeric)
{
	double number = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, numeric));

	return isfinite(number) ? number : 0;
}
