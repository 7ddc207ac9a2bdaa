/* Decides whether unplaced facts are a problem, and words the warning or error. */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/strings.h"
#include "rollup/unplaced_rule.h"

bool
measure_links_to_id(const Shape *shape, const Measure *measure)
{
	ListCell *cell;

	foreach (cell, measure->link_to)
		if (!same_expressions(lfirst(cell), shape->given_id))
			return false;
	return true;
}

bool
unplaced_is_problem(const Shape *shape, const MeasureFinding *finding)
{
	UnplacedRule rule = finding->measure->unplaced;

	if (finding->unplaced.facts == 0 || rule == UNPLACED_IGNORE)
		return false;

	/* Where the nodes are a chosen part of the records, the others' facts match none. */
	return rule != UNPLACED_DEFAULT || finding->unplaced.placed_rows == 0 ||
		   finding->unplaced.lost_by_time > 0 ||
		   (shape->node_filter == NULL && measure_links_to_id(shape, finding->measure));
}

/* The measure's aggregate over the facts, or NULL. To count distinct values would take a sort. */
static Numeric
unplaced_value(const Measure *measure, const Unplaced *unplaced)
{
	Numeric amount = unplaced->amount ? unplaced->amount : int64_to_numeric(0);

	if (measure->aggregate == AGGREGATE_COUNT)
		return int64_to_numeric(unplaced->values);
	if (!aggregate_info(measure->aggregate)->is_numeric || unplaced->values == 0)
		return NULL;
	if (measure->aggregate == AGGREGATE_AVG)
		amount = numeric_div_opt_error(numeric_with_scale(amount, 0),
									   int64_to_numeric(unplaced->values), NULL);
	return numeric_with_scale(amount, Max(measure->scale, 0));
}

static char *
count_text(const MeasureFinding *finding)
{
	int64 facts = finding->unplaced.facts;
	Numeric value = unplaced_value(finding->measure, &finding->unplaced);
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, INT64_FORMAT " %s", facts, facts == 1 ? "fact" : "facts");
	if (finding->type != NULL)
		appendStringInfo(&text, " of measure \"%s\"", finding->type);
	if (finding->unplaced.lost_by_time > 0)
		appendStringInfo(&text, " %s no place in the hierarchy", facts == 1 ? "has" : "have");
	else
		appendStringInfo(&text, " %s no node", facts == 1 ? "matches" : "match");
	if (value != NULL)
		appendStringInfo(&text, " (%s %s)", finding->measure->spec.aggregate,
						 DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value))));
	return text.data;
}

static char *
example_text(const MeasureFinding *finding)
{
	Assert(finding->unplaced.example_link != NULL);
	return psprintf("For example, one is linked to %s.", finding->unplaced.example_link);
}

static const char *
hint_text(const MeasureFinding *first, const char *hierarchy)
{
	if (hierarchy == NULL)
		return psprintf("Correct the %s or the nodes, or accept this with unplaced => 'ignore'.",
						first->unplaced.lost_by_time > 0 ? "times" : "links");
	return psprintf("To list them, run SELECT * FROM hierroll.unplaced(%s, %s). To accept them, "
					"replace the measure with unplaced => 'ignore'.",
					quote_literal_cstr(hierarchy), quote_literal_cstr(first->type));
}

static void
report_problems(int level, const List *problems, const char *hierarchy)
{
	const MeasureFinding *first = linitial(problems);
	const char *message = count_text(first);
	const char *detail = example_text(first);

	if (list_length(problems) > 1)
	{
		List *lines = NIL;
		ListCell *cell;

		foreach (cell, problems)
			lines = lappend(
				lines, psprintf("%s. %s", count_text(lfirst(cell)), example_text(lfirst(cell))));
		message = psprintf("facts of %d measures match no node", list_length(problems));
		detail = join_strings(lines, "\n");
	}
	ereport(level, errcode(level == ERROR ? ERRCODE_FOREIGN_KEY_VIOLATION : ERRCODE_WARNING),
			errmsg_internal("%s", message), errdetail_internal("%s", detail),
			errhint("%s", hint_text(first, hierarchy)));
}

static void
warn_of_unknown_counterparties(const MeasureFinding *finding)
{
	int64 facts = finding->unplaced.unknown_counterparties;
	const char *example = finding->unplaced.example_counterparty;

	if (facts > 0 && finding->measure->unplaced != UNPLACED_IGNORE)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the counterparty of " INT64_FORMAT " %s%s matches no node", facts,
					   facts == 1 ? "fact" : "facts",
					   finding->type ? psprintf(" of measure \"%s\"", finding->type) : ""),
				errdetail("Such facts count as external.%s",
						  example ? psprintf(" For example, one has the counterparty %s.", example)
								  : ""),
				errhint("Correct the counterparty, or make it NULL where it is external."));
}

void
unplaced_report(const Shape *shape, const List *findings, const char *hierarchy)
{
	List *errors = NIL;
	List *warnings = NIL;
	ListCell *cell;

	foreach (cell, findings)
	{
		MeasureFinding *finding = lfirst(cell);

		warn_of_unknown_counterparties(finding);
		if (!unplaced_is_problem(shape, finding))
			continue;
		if (finding->measure->unplaced == UNPLACED_ERROR)
			errors = lappend(errors, finding);
		else
			warnings = lappend(warnings, finding);
	}
	if (errors != NIL)
		report_problems(ERROR, errors, hierarchy);
	if (warnings != NIL)
		report_problems(WARNING, warnings, hierarchy);
}
