/* Looks references up among the ids, in another type or collation than the ids' own if need be. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "argument/hint.h"
#include "argument/keytype.h"
#include "hierarchy/references.h"
#include "pg/quote.h"

/* One argument that refers to nodes. */
typedef struct ReferringKey
{
	const char *role;
	const char *argument;
	const List *key;
	const KeyColumn *column;
	KeyColumn *ids; /* as they are compared with it, for each row of the nodes */
} ReferringKey;

/* The nodes whose ids one value fits. */
typedef struct Fit
{
	int32 first;
	int32 second; /* or NO_NODE */
} Fit;

static const char *
stricter_hint(const Shape *shape, const ReferringKey *reference)
{
	const SqlExpr *id = linitial(shape->id);
	const SqlExpr *part = linitial(reference->key);

	if (list_length(shape->id) > 1 || !type_is_collatable(id->type) ||
		!type_is_collatable(part->type))
		return psprintf("Store \"%s\" in the type and collation of the id.", reference->argument);
	return psprintf("Compare it as the ids are, with %s.",
					hint_argument(reference->argument,
								  psprintf("%s::%s%s", part->written,
										   format_type_with_typemod(getBaseType(id->type), -1),
										   quote_collate_clause(id->collation))));
}

static void
report_two_fits(const EdgeSource *source, const ReferringKey *reference, Key key, Fit fit)
{
	const char *value = text_to_cstring(key_to_text(reference->column->keys.layout, key));
	const char *first = ids_text(source->ids, fit.first);

	report_problem(
		source->problems,
		(Problem){psprintf("ambiguous %s", reference->role), first,
				  psprintf("The %s \"%s\" equals both the id \"%s\" and the id \"%s\".",
						   reference->role, value, first, ids_text(source->ids, fit.second))},
		ERRCODE_CARDINALITY_VIOLATION,
		psprintf("the %s \"%s\" fits two nodes", reference->role, value),
		stricter_hint(source->ids->shape, reference));
}

/* Returns the Fit of each key in the map that it makes. */
static Fit *
index_ids(KeyColumn *ids, const int32 *node_of_row, KeyMap **map)
{
	int32 rows = key_column_rows(ids);
	int32 *key_of_row = new_array(int32, rows);
	Fit *fits = new_array(Fit, ids->keys.count);

	*map = keymap_of(&ids->keys, key_of_row);
	key_column_spread(ids, key_of_row, NO_KEY);
	key_column_free(ids);
	for (int32 row = 0, next = 0; row < rows; row++)
	{
		int32 key = key_of_row[row];

		CHECK_FOR_INTERRUPTS();
		if (key == next)
			fits[next++] = (Fit){node_of_row[row], NO_NODE};
		else if (key != NO_KEY && fits[key].first != NO_KEY && fits[key].first != node_of_row[row])
			fits[key].second = node_of_row[row];
	}
	pfree(key_of_row);
	return fits;
}

static void
look_up(const EdgeSource *source, const ReferringKey *reference, int32 *found)
{
	const KeyList *keys = &reference->column->keys;
	KeyMap *map;
	Fit *fits;

	if (reference->ids == NULL)
	{
		keymap_lookup(source->ids->by_key, keys, found);
		return;
	}
	fits = index_ids(reference->ids, source->node_of_row, &map);
	keymap_lookup(map, keys, found);
	for (Size i = 0; i < keys->count; i++)
	{
		Fit *fit;

		CHECK_FOR_INTERRUPTS();
		if (found[i] == NO_KEY)
			continue;
		fit = &fits[found[i]];
		found[i] = fit->first;
		if (fit->second != NO_NODE)
			report_two_fits(source, reference, key_at(keys, i), *fit);

		/* Each value is listed once. */
		fit->second = NO_NODE;
	}
	keymap_free(map);
	pfree(fits);
}

void
look_up_children(const EdgeSource *source, int32 *found)
{
	look_up(source,
			&(ReferringKey){"child", "edge_child", source->ids->shape->edge_child, source->children,
							source->ids_as_child},
			found);
}

void
look_up_parents(const EdgeSource *source, int32 *found)
{
	const Shape *shape = source->ids->shape;

	look_up(source,
			&(ReferringKey){"parent", shape->edges ? "edge_parent" : "parent", shape->parent,
							source->parents, source->ids_as_parent},
			found);
}
