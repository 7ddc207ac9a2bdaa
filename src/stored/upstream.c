/* Finds the hierarchies that one reads, and the order in which they are refreshed. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/attempt.h"
#include "pg/strings.h"
#include "registry/catalog.h"
#include "registry/object.h"
#include "stored/check.h"
#include "stored/sources.h"
#include "stored/upstream.h"

/*
 * A table is known by its name, also where a restore has brought it back under another OID. The
 * time is given as a TimestampTz counts it, since its text would depend on the settings.
 */
#define HIERARCHIES_OF_TABLES                                                                      \
	"SELECT o.id, o.name, format('%I.%I', o.schema_name, o.object_name), o.owner::oid, "           \
	"CASE WHEN every(at IS NOT NULL) "                                                             \
	"THEN (extract(epoch FROM min(at) - '2000-01-01 00:00Z') * 1000000)::int8 END "                \
	"FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "                                 \
	"JOIN hierroll.created_relation r ON (r.schema_name, relation_name) = (nspname, relname) "     \
	"JOIN hierroll.stored_object o ON o.id = r.object_id, LATERAL ("                               \
	"SELECT refreshed_at FROM hierroll.stored_hierarchy WHERE object_id = o.id UNION ALL "         \
	"SELECT refreshed_at FROM hierroll.stored_measure WHERE object_id = o.id "                     \
	"AND relname = COALESCE(target_name, o.object_name || '_summary')) refresh (at) "              \
	"WHERE c.oid = ANY ($2::oid[]) AND o.id <> $1::int "                                           \
	"AND (relation::oid = c.oid OR pg_table_is_visible(relation::oid) IS NULL) "                   \
	"GROUP BY o.id ORDER BY 3"

/* This spares most refreshes the query. */
static bool
may_be_stored_table(Oid relid)
{
	return get_attnum(relid, "node_id") > 0 &&
		   (get_attnum(relid, "total_value") > 0 || get_attnum(relid, "label_path") > 0);
}

List *
upstream_of_sources(const StoredObject *object, const List *sources)
{
	List *relids = NIL;
	List *rows;
	List *direct = NIL;
	ListCell *cell;

	foreach (cell, sources)
		if (may_be_stored_table(lfirst_oid(cell)))
			relids = lappend(relids, psprintf("%u", lfirst_oid(cell)));
	if (relids == NIL)
		return NIL;
	rows = catalog_query(HIERARCHIES_OF_TABLES, object->id_text, strings_to_array_literal(relids));
	foreach (cell, rows)
	{
		char **row = lfirst(cell);
		Upstream *upstream = palloc(sizeof(Upstream));

		*upstream = (Upstream){pg_strtoint32(row[0]), row[1], row[2], atooid(row[3]),
							   row[4] ? strtoi64(row[4], NULL, 10) : DT_NOBEGIN};
		direct = lappend(direct, upstream);
	}
	return direct;
}

bool
upstream_is_ours(const Upstream *upstream)
{
	return GetUserNameFromId(upstream->owner, true) != NULL &&
		   has_privs_of_role(GetUserId(), upstream->owner);
}

typedef struct UpstreamVisit
{
	const Upstream *upstream;
	List *direct; /* of Upstream: those that it reads */
	int height;	  /* the most steps from it to one that reads none */
} UpstreamVisit;

typedef struct UpstreamWalk
{
	bool passes_others; /* it also looks behind those that are not ours */
	List *path;			/* of Upstream, each of which reads the next */
	List *visits;		/* those that are finished */
} UpstreamWalk;

static void
find_direct(void *argument)
{
	UpstreamVisit *visit = argument;
	StoredHierarchy *stored =
		stored_hierarchy_load(object_find(visit->upstream->qualified_name, KIND_HIERARCHY));
	SavedRole saved = owner_enter_to_inspect(stored->object);
	ListCell *cell;

	stored_hierarchy_check(stored);
	foreach (cell, stored->measures)
		stored_measure_check(stored, lfirst(cell));
	visit->direct = upstream_of_sources(stored->object, sources_list(stored));
	owner_leave(saved);
}

static void
check_not_on_path(const List *path, const Upstream *next)
{
	List *circle = NIL;
	ListCell *cell;

	foreach (cell, path)
	{
		const Upstream *step = lfirst(cell);

		if (circle != NIL || step->id == next->id)
			circle = lappend(circle, psprintf("\"%s\"", step->name));
	}
	if (circle != NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
				errmsg("hierarchy \"%s\" depends on itself", next->name),
				errdetail("It reads the tables of %s, which reads its tables.",
						  join_strings(list_delete_first(circle), ", which reads those of ")),
				errhint("Move one of the measures concerned to a hierarchy of its own, which may "
						"have the same nodes."));
}

static int visit_once(UpstreamWalk *walk, const Upstream *upstream);

/* Returns the reader's height. */
static int
visit_all(UpstreamWalk *walk, const Upstream *reader, const List *direct)
{
	int height = 0;
	ListCell *cell;

	walk->path = lappend(walk->path, unconstify(Upstream *, reader));
	foreach (cell, direct)
	{
		int below = visit_once(walk, lfirst(cell));

		height = Max(height, below + 1);
	}
	walk->path = list_delete_last(walk->path);
	return height;
}

static int
visit_once(UpstreamWalk *walk, const Upstream *upstream)
{
	UpstreamVisit *visit;
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	check_not_on_path(walk->path, upstream);
	foreach (cell, walk->visits)
		if (((UpstreamVisit *) lfirst(cell))->upstream->id == upstream->id)
			return ((UpstreamVisit *) lfirst(cell))->height;

	visit = palloc0(sizeof(UpstreamVisit));
	visit->upstream = upstream;

	/* If it is out of order, its own refresh will say so. */
	if (walk->passes_others || upstream_is_ours(upstream))
		attempt_and_undo(find_direct, visit);
	visit->height = visit_all(walk, upstream, visit->direct);
	walk->visits = lappend(walk->visits, visit);
	return visit->height;
}

static List *
walk_upstream(const StoredObject *object, const List *direct, bool passes_others)
{
	UpstreamWalk walk = {passes_others};

	visit_all(&walk, &(Upstream){object->id, object->name}, direct);
	return walk.visits;
}

/* A height does not depend on where the walk began. */
static int
compare_visits(const ListCell *one, const ListCell *other)
{
	const UpstreamVisit *a = lfirst(one);
	const UpstreamVisit *b = lfirst(other);

	return a->height != b->height
			   ? a->height - b->height
			   : strcmp(a->upstream->qualified_name, b->upstream->qualified_name);
}

List *
upstream_in_order(const StoredObject *object, const List *direct)
{
	List *visits = walk_upstream(object, direct, false);
	List *ordered = NIL;
	ListCell *cell;

	list_sort(visits, compare_visits);
	foreach (cell, visits)
		ordered =
			lappend(ordered, unconstify(Upstream *, ((UpstreamVisit *) lfirst(cell))->upstream));
	return ordered;
}

void
check_no_circle(const StoredHierarchy *stored)
{
	walk_upstream(stored->object, upstream_of_sources(stored->object, sources_list(stored)), true);
}

static void
name_upstream(void *upstream)
{
	errcontext("upstream hierarchy \"%s\"", ((Upstream *) upstream)->name);
}

void
upstream_context_begin(ErrorContextCallback *context, const Upstream *upstream)
{
	*context = (ErrorContextCallback){error_context_stack, name_upstream,
									  unconstify(Upstream *, upstream)};
	error_context_stack = context;
}

void
upstream_context_end(const ErrorContextCallback *context)
{
	error_context_stack = context->previous;
}

TimestampTz
upstream_limit_time(const List *direct, TimestampTz time)
{
	ListCell *cell;

	foreach (cell, direct)
		time = Min(time, ((Upstream *) lfirst(cell))->refreshed_at);
	return time;
}
