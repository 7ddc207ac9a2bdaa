/*
 * Writes the SQL of a report view's shares, value_to_parent and additive_value.
 *
 * These depend on the kind of measure, and a view reads nothing of the extension. So it lists the
 * measures that are not ordinary, and is written again only when one of those comes or changes.
 */
#include "postgres.h"

#include "access/relation.h"
#include "common/hashfn.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/quote.h"
#include "pg/strings.h"
#include "registry/give_way.h"
#include "stored/check.h"
#include "stored/ddl/report_values.h"
#include "stored/group_match.h"
#include "stored/measure_table.h"
#include "stored/measure_traits.h"
#include "stored/node_weights.h"

#define NOTE_START "measures that are not ordinary:"

/* The ways in which a measure can differ from an ordinary one. */
typedef enum Peculiarity
{
	IS_WEIGHTED,
	HAS_NO_SHARES,
	DOES_NOT_ADD_UP,
	NEEDS_CHILDREN, /* its additive_value cannot be had from the node's own value */
	PECULIARITIES
} Peculiarity;

typedef struct ReportSources
{
	const OwnedTable *nodes;
	const OwnedTable *values;
	List *groups;
	const char *equality;		   /* of ids */
	const char *weights;		   /* the column, quoted; NULL if there is none */
	List *measures[PECULIARITIES]; /* their names, as literals */
	StringInfo from;
} ReportSources;

/* Subtracting the children is right for any measure, so it serves for one that does not fit now. */
static bool
needs_children(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const StoredMeasure *checked = measure->measure ? measure : stored_measure_try(stored, measure);

	return checked == NULL || !total_is_own_plus_children(stored, checked);
}

/* Returns a bit for each. */
static int
peculiarities(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	bool adds_up = measure_adds_up(measure);

	return (measure->spec.weight != NULL) << IS_WEIGHTED |
		   !measure_has_shares(stored, measure) << HAS_NO_SHARES | !adds_up << DOES_NOT_ADD_UP |
		   (adds_up && needs_children(stored, measure)) << NEEDS_CHILDREN;
}

/* A hash stands for the name, since it reads the same however the view's text is quoted. */
static char *
noted_name(const StoredMeasure *measure)
{
	return psprintf(
		" " UINT64_FORMAT "=",
		hash_bytes_extended((const unsigned char *) measure->type, strlen(measure->type), 0));
}

static char *
note_entry(const StoredMeasure *measure, int bits)
{
	return psprintf("%s%d;", noted_name(measure), bits);
}

bool
measure_is_ordinary(const StoredHierarchy *stored, const StoredMeasure *measure)
{
	return peculiarities(stored, measure) == 0;
}

/* pg_get_viewdef would miss a view that is newer than the snapshot. */
static char *
view_text(Oid relid)
{
	Relation view = relation_open(relid, AccessShareLock);
	char *text = pg_get_querydef(copyObject(get_view_query(view)), false);

	relation_close(view, NoLock);
	return text;
}

bool
report_suits(Oid view, const StoredHierarchy *stored, const StoredMeasure *measure)
{
	const char *note = strstr(view_text(view), NOTE_START);
	int bits = peculiarities(stored, measure);

	if (note == NULL)
		return false;
	return bits == 0 ? strstr(note, noted_name(measure)) == NULL
					 : strstr(note, note_entry(measure, bits)) != NULL;
}

static bool
is_stored_in(const StoredHierarchy *stored, const StoredMeasure *measure, const OwnedTable *values)
{
	TableName table = measure_table_name(stored, measure);

	return strcmp(table.schema, values->schema) == 0 && strcmp(table.name, values->name) == 0;
}

/* Returns the note. */
static char *
list_measures(ReportSources *sources, const StoredHierarchy *stored)
{
	List *entries = NIL;
	ListCell *cell;

	foreach (cell, stored->measures)
	{
		const StoredMeasure *measure = lfirst(cell);
		int bits =
			is_stored_in(stored, measure, sources->values) ? peculiarities(stored, measure) : 0;

		for (Peculiarity i = 0; i < PECULIARITIES; i++)
			if (bits & 1 << i)
				sources->measures[i] =
					lappend(sources->measures[i], quote_literal_cstr(measure->type));
		if (bits != 0)
			entries = lappend(entries, note_entry(measure, bits));
	}
	return psprintf("'" NOTE_START "%s'::text AS \"a note that is not shown\"",
					join_strings(entries, ""));
}

static char *
is_among(const ReportSources *sources, const char *row, Peculiarity peculiarity)
{
	return psprintf("%s.measure_type IN (%s)", row,
					join_strings(sources->measures[peculiarity], ", "));
}

static char *
by_measure(const ReportSources *sources, const char *row, Peculiarity peculiarity,
		   const char *for_those, const char *for_others)
{
	if (sources->measures[peculiarity] == NIL)
		return pstrdup(for_others);
	return psprintf("CASE WHEN %s THEN %s ELSE %s END", is_among(sources, row, peculiarity),
					for_those, for_others);
}

/* The value times one of the node's weights, which is NULL until a refresh has stored it. */
static char *
weighted(const ReportSources *sources, const char *node, const char *row, const char *value,
		 const char *part)
{
	const char *weight = "NULL";

	if (sources->measures[IS_WEIGHTED] == NIL)
		return pstrdup(value);
	if (sources->weights != NULL)
		weight = stored_weight_sql(psprintf("%s.%s", node, sources->weights),
								   psprintf("%s.measure_type", row), part);
	return psprintf("%s * %s", value,
					by_measure(sources, row, IS_WEIGHTED, psprintf("%s::numeric", weight), "1"));
}

/*
 * The total of the same measure and group at the node that n.`link` names. Without groups that is
 * a join. With them a join might pair each of a node's groups with all of the other node's, so it
 * is a look-up.
 */
static char *
total_at(const ReportSources *sources, const char *link)
{
	const char *table = owned_table_name(sources->values);
	const char *alias = sources->groups ? "stored" : psprintf("at_%s", link);
	const char *same_node = psprintf("%s.node_id %s n.%s", alias, sources->equality, link);
	const char *same_measure = psprintf("%s.measure_type = s.measure_type", alias);
	List *own_groups = owned_columns_sql("s.", sources->groups);

	if (sources->groups == NIL)
	{
		appendStringInfo(sources->from, " LEFT JOIN %s %s ON %s AND %s", table, alias, same_node,
						 same_measure);
		return psprintf("%s.total_value", alias);
	}
	return psprintf("(%s)",
					group_match_query(psprintf("SELECT stored.total_value FROM %s stored", table),
									  same_node, same_measure, sources->groups, own_groups));
}

static char *
share(const ReportSources *sources, const char *part, const char *link)
{
	return by_measure(sources, "s", HAS_NO_SHARES, "NULL",
					  psprintf("%s / NULLIF(%s, 0)",
							   weighted(sources, "n", "s", "s.total_value", part),
							   total_at(sources, link)));
}

/*
 * Expressions that "=" finds equal just where the groups are, NULLs included, and that it can hash.
 * An array of one NULL array is the empty array.
 */
static List *
group_keys(const ReportSources *sources, const char *row)
{
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, sources->groups)
	{
		const OwnedColumn *group = lfirst(cell);
		const char *value = psprintf("%s.%s", row, quote_identifier(group->name));

		keys = lappend(keys, psprintf("ARRAY[%s]", value));
		if (type_is_array(group->type))
			keys = lappend(keys, psprintf("(%s IS NULL)", value));
	}
	return keys;
}

/* The sum of what the nodes c pass up, whose rows of values are cs. */
static char *
children_sum(const ReportSources *sources)
{
	return psprintf("sum(%s)", weighted(sources, "c", "cs", "cs.total_value", WEIGHT_TO_PARENT));
}

/*
 * Without groups, each child is looked up once, so the cost follows the rows that are asked for.
 * Without the OFFSET, a table that has no statistics yet would be scanned for each node.
 */
static void
join_own_children(const ReportSources *sources)
{
	appendStringInfo(
		sources->from,
		" LEFT JOIN LATERAL (SELECT %1$s FROM %2$s c, LATERAL (SELECT cs.measure_type, cs.total_value "
		"FROM %3$s cs WHERE cs.node_id %4$s c.node_id AND cs.measure_type = s.measure_type OFFSET 0) cs "
		"WHERE NOT n.is_leaf AND %5$s AND c.parent_id %4$s n.node_id) below (passed) ON true",
		children_sum(sources), owned_table_name(sources->nodes), owned_table_name(sources->values),
		sources->equality, is_among(sources, "s", NEEDS_CHILDREN));
}

/*
 * With groups, each row would look at every child, though few may have its group. So all are added
 * up at once, and a condition on the node's id narrows that to its children.
 *
 * A nested loop over those sums would be quadratic, and statistics from before a refresh invite
 * one. So no condition on measure_type gets into them to lower their estimate, and the join has a
 * condition that is always true but looks costly, which only a nested loop pays for each pair.
 */
static void
join_all_children(const ReportSources *sources)
{
	const char *keys =
		join_strings(lcons("ARRAY[cs.measure_type]", group_keys(sources, "cs")), ", ");
	const char *children =
		psprintf("%s c JOIN %s cs ON cs.node_id %s c.node_id", owned_table_name(sources->nodes),
				 owned_table_name(sources->values), sources->equality);
	List *own_keys = lcons("ARRAY[s.measure_type]", group_keys(sources, "s"));
	List *names = NIL;
	List *same = NIL;

	for (int i = 0; i < list_length(own_keys); i++)
	{
		names = lappend(names, psprintf("key_%d", i));
		same = lappend(same, psprintf("below.key_%d = %s", i, (char *) list_nth(own_keys, i)));
	}
	appendStringInfo(
		sources->from,
		" LEFT JOIN (SELECT %1$s, c.parent_id, %2$s FROM %3$s GROUP BY c.parent_id, %2$s) "
		"below (passed, parent_id, %4$s) ON below.parent_id %5$s n.node_id AND %6$s "
		"AND (below.key_0 IS NOT NULL OR to_tsvector(s.measure_type) IS NULL)",
		children_sum(sources), keys, children, join_strings(names, ", "), sources->equality,
		join_strings(same, " AND "));
}

/*
 * A child that a policy hides would count for its parent, and no query can tell whether there is
 * one. So such a reader gets NULL, in the leaves too, which a sum would else take for the whole.
 */
static char *
total_less_children(const ReportSources *sources)
{
	if (sources->groups == NIL)
		join_own_children(sources);
	else
		join_all_children(sources);
	return psprintf(
		"CASE WHEN (SELECT NOT row_security_active(%s::regclass) AND NOT "
		"row_security_active(%s::regclass)) THEN s.total_value - COALESCE(below.passed, 0) END",
		quote_literal_cstr(owned_table_name(sources->nodes)),
		quote_literal_cstr(owned_table_name(sources->values)));
}

/* A node that reaches no root counts toward none. */
static char *
additive_value(const ReportSources *sources)
{
	const char *own = by_measure(sources, "s", DOES_NOT_ADD_UP, "NULL", "s.node_value");

	if (sources->measures[NEEDS_CHILDREN] != NIL)
		own = by_measure(sources, "s", NEEDS_CHILDREN, total_less_children(sources), own);
	return psprintf("CASE WHEN n.depth IS NOT NULL THEN %s END",
					weighted(sources, "n", "s", own, WEIGHT_TO_ROOT));
}

ReportValues
report_values(const StoredHierarchy *stored, const OwnedTable *nodes, const OwnedTable *values,
			  StringInfo from)
{
	int weights = position_standing_for(nodes->columns, WEIGHTS_COLUMN);
	ReportSources sources = {
		.nodes = nodes,
		.values = values,
		.groups = list_copy_tail(values->columns, SUMMARY_COLUMN_FIRST_GROUP),
		.equality = quote_equality_operator(((OwnedColumn *) linitial(nodes->columns))->type),
		.from = from};
	ReportValues result;

	if (weights >= 0)
		sources.weights =
			quote_identifier(((OwnedColumn *) list_nth(nodes->columns, weights))->name);
	result.note = list_measures(&sources, stored);
	result.share_of_parent = share(&sources, WEIGHT_TO_PARENT, "parent_id");
	result.share_of_root = share(&sources, WEIGHT_TO_ROOT, "root_id");
	result.value_to_parent = weighted(&sources, "n", "s", "s.total_value", WEIGHT_TO_PARENT);
	result.additive_value = additive_value(&sources);
	return result;
}
