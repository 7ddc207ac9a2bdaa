/* Words a chart's labels, and rounds and groups its figures. */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "fold/amount.h"
#include "pg/strings.h"
#include "stored/report/chart_captions.h"
#include "stored/report/outline_rows.h"
#include "stored/report/svg.h"

/* A value with more decimals than this, such as an average, is rounded. */
#define MAX_DECIMALS 4
#define ROUNDED_DECIMALS 2

const char *
label_caption(const OutlineNode *node)
{
	const char *weight = outline_weight_text(node);
	const char *label = svg_utf8(node->label);

	if (weight == NULL || strcmp(weight, "-1") == 0)
		return label;
	if (strlen(weight) > 8)
		weight = psprintf("%.4g", outline_number(NumericGetDatum(node->weight)));
	return psprintf("%s × %s", weight, label);
}

Numeric
counted_value(const OutlineNode *node, FactSet facts)
{
	Numeric value;

	if (node->nulls[facts])
		return NULL;
	value = DatumGetNumeric(node->values[facts]);
	for (; node != NULL; node = node->parent)
		if (node->weight != NULL)
			value = numeric_mul_opt_error(value, node->weight, NULL);
	return value;
}

static bool
is_finite(Numeric value)
{
	return !numeric_is_nan(value) && !numeric_is_inf(value);
}

/* Weights add decimals, but the figures of one column should have the same number. */
static const char *
rounded_digits(Numeric value, const OutlineNode *like)
{
	Numeric own = like->nulls[OWN_FACTS] ? NULL : DatumGetNumeric(like->values[OWN_FACTS]);
	int decimals = own && is_finite(own) ? numeric_shown_scale(own) : MAX_DECIMALS + 1;
	double number = outline_number(NumericGetDatum(value));
	int needed = numeric_shown_scale(numeric_with_scale(value, 0));

	if (decimals > MAX_DECIMALS)
		decimals = Min(numeric_shown_scale(value), ROUNDED_DECIMALS);
	if (needed > decimals && fabs(number) < 1)
		return psprintf("%.4g", number);
	if (needed > decimals)
		decimals = Max(decimals, ROUNDED_DECIMALS);
	return DatumGetCString(
		DirectFunctionCall1(numeric_out, DirectFunctionCall2(numeric_round, NumericGetDatum(value),
															 Int32GetDatum(decimals))));
}

const char *
value_caption(Numeric value, const OutlineNode *like)
{
	const char *digits;
	int whole;
	StringInfoData text;

	if (value == NULL)
		return "no value";
	if (!is_finite(value))
		return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value)));
	digits = rounded_digits(value, like);
	initStringInfo(&text);
	if (*digits == '-')
		appendStringInfoChar(&text, *digits++);
	whole = strspn(digits, "0123456789");
	append_grouped_digits(&text, digits, whole, 3);
	appendStringInfoString(&text, digits + whole);
	return text.data;
}

const char *
percent_caption(double part, double whole)
{
	double percent;

	if (whole == 0)
		return "";
	percent = 100 * (part / whole);

	/* A whole that all but cancels out gives a figure that tells nothing. */
	if (!(fabs(percent) < 100000))
		return "";
	return psprintf("%.1f%%", fabs(percent) < 0.05 ? 0 : percent);
}

const char *
others_caption(int32 count)
{
	return psprintf(count == 1 ? "%d other" : "%d others", count);
}
