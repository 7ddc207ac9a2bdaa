/* Which executable each foreign key leads to, and which columns its lookup fills. */
#include "postgres.h"

#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "pipeline/pipeline.h"

bool
supplies_parents(const Executable *executable, const Reference *reference)
{
	return reference->parent_values != NIL && executable->target == reference->parent->target &&
		   executable->source == reference->parent->source;
}

List *
filled_fields(const Reference *reference)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
		if (((Field *) lfirst(cell))->reference == reference)
			fields = lappend(fields, lfirst(cell));
	return fields;
}

/* The source need have no foreign keys, but one that it has says what its values name. */
static const ForeignKey *
source_foreign_key(const Executable *child, const Reference *reference)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
	{
		const SqlExpr *origin = ((Field *) lfirst(cell))->origin;
		const char *name = origin ? value_column_name(child->source, origin) : NULL;

		if (name == NULL)
			return NULL;
		columns = lappend(columns, unconstify(char *, name));
	}
	foreach (cell, read_foreign_keys(child->source))
		if (strings_equal(((ForeignKey *) lfirst(cell))->columns, columns))
			return lfirst(cell);
	return NULL;
}

/* Of several executables on the parent table, the one that most likely reads the parent rows. */
static Executable *
choose_parent(const Executable *child, const Reference *reference, const ForeignKey *in_source)
{
	Executable *best = NULL;
	int best_score = -1;
	ListCell *cell;

	foreach (cell, child->pipeline->executables)
	{
		Executable *other = lfirst(cell);
		int score = 16 * (in_source != NULL && in_source->parent == other->source) +
					8 * (other == child) + 4 * (is_delete(other) == is_delete(child)) +
					2 * inserts_rows(other) +
					(strcmp(get_rel_name(other->source), get_rel_name(other->target)) == 0);

		if (other->target == reference->key->parent && score > best_score)
		{
			best = other;
			best_score = score;
		}
	}
	return best;
}

/* NIL unless the parent's source has all the columns that the key names. */
static List *
named_columns(const Executable *parent, const ForeignKey *key)
{
	List *values = NIL;
	ListCell *cell;

	foreach (cell, key ? key->parent_columns : NIL)
		values = lappend(values, source_column(parent, lfirst(cell)));
	return list_member_ptr(values, NULL) ? NIL : values;
}

/* What the source's foreign key names, or else the target's, or else the parent's source key. */
static List *
find_parent_values(const Reference *reference, const ForeignKey *in_source)
{
	const Executable *parent = reference->parent;
	List *values = named_columns(parent, in_source);
	ListCell *cell;

	foreach (cell, reference->fields)
		if (((Field *) lfirst(cell))->origin == NULL)
			return NIL;
	if (values == NIL)
		values = named_columns(parent, reference->key);
	if (values != NIL)
		return values;

	foreach (cell, parent->key)
		values = lappend(values, ((Field *) lfirst(cell))->value);
	if (list_length(values) != list_length(reference->fields) || list_member_ptr(values, NULL))
		return NIL;
	return values;
}

static void
find_parent(const Executable *child, Reference *reference)
{
	const ForeignKey *in_source = source_foreign_key(child, reference);
	ListCell *cell;

	reference->parent = choose_parent(child, reference, in_source);
	reference->is_shared = in_source != NULL && in_source->parent == reference->key->parent &&
						   strings_equal(in_source->parent_columns, reference->key->parent_columns);
	if (reference->parent != NULL &&
		!(reference->is_shared && reference->parent->source != in_source->parent))
		reference->parent_values = find_parent_values(reference, in_source);
	reference->is_mapped = reference->parent_values != NIL;
	foreach (cell, reference->fields)
	{
		const Field *field = lfirst(cell);

		if (field->value == NULL || field->value != field->origin)
			reference->is_mapped = false;
	}
}

static const Field *
parent_field(const Reference *reference, int part)
{
	return field_named(reference->parent, list_nth(reference->key->parent_columns, part));
}

/* Whether the parent's column holds in the target just what it does in the source. */
static bool
parent_is_copied(const Reference *reference, int part)
{
	const Field *field = parent_field(reference, part);

	return field->is_copied && same_value(field->value, list_nth(reference->parent_values, part));
}

/* A column is copied unless some chain of references leads from it to one that is not. */
static void
find_copied_fields(const Pipeline *pipeline, const List *references)
{
	bool changed = true;
	ListCell *cell;
	ListCell *part;

	foreach (cell, pipeline->executables)
		foreach (part, ((Executable *) lfirst(cell))->fields)
			((Field *) lfirst(part))->is_copied = ((Field *) lfirst(part))->value != NULL;
	while (changed)
	{
		changed = false;
		foreach (cell, references)
		{
			const Reference *reference = lfirst(cell);

			foreach (part, reference->is_mapped ? reference->fields : NIL)
			{
				Field *field = lfirst(part);

				if (field->is_copied && !parent_is_copied(reference, foreach_current_index(part)))
				{
					field->is_copied = false;
					changed = true;
				}
			}
		}
	}
}

List *
nullable_fields(const Reference *reference)
{
	List *fields = NIL;
	ListCell *cell;

	foreach (cell, reference->fields)
		if (!((Field *) lfirst(cell))->not_null && !((Field *) lfirst(cell))->is_key)
			fields = lappend(fields, lfirst(cell));
	return fields;
}

/*
 * A lookup fills the reference's columns, but for those that a narrower reference fills, and
 * those that can never be empty and are known without it: the company of (company, parent_code).
 */
static void
claim_fields(const Executable *child, Reference *reference)
{
	List *nullable = nullable_fields(reference);
	List *claimed = NIL;
	ListCell *cell;

	foreach (cell, reference->is_mapped ? reference->fields : NIL)
	{
		Field *field = lfirst(cell);

		if (field->reference != NULL)
			continue;
		field->is_resolved = true;
		if (field->is_copied && !list_member_ptr(nullable, field) &&
			(nullable != NIL || parent_field(reference, foreach_current_index(cell))->is_key))
			continue;
		field->reference = reference;
		claimed = lappend(claimed, field);
	}
	if (is_delete(child))
		claimed = nullable;
	reference->may_be_null =
		claimed != NIL && list_difference_ptr(claimed, nullable) == NIL &&
		(!reference->key->match_full || list_length(claimed) == list_length(reference->fields));
}

/* A code such as a currency's means the same on both sides. A number or a default may not. */
static bool
names_natural_key(const Reference *reference, int part)
{
	const RelationColumn *column =
		read_column(reference->key->parent, list_nth(reference->key->parent_columns, part));

	return !column->has_default && TypeCategory(column->type) != TYPCATEGORY_NUMERIC;
}

static void
resolve_without_lookup(const Reference *reference)
{
	ListCell *cell;

	foreach (cell, reference->fields)
	{
		Field *field = lfirst(cell);
		int part = foreach_current_index(cell);

		if (reference->is_shared || (field->is_key && names_natural_key(reference, part)) ||
			(reference->parent_values != NIL && parent_is_copied(reference, part) &&
			 (field->is_key || field->not_null)))
			field->is_resolved = true;
	}
}

void
map_references(Pipeline *pipeline)
{
	List *references = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, pipeline->executables)
	{
		Executable *child = lfirst(cell);

		foreach (inner, child->references)
			find_parent(child, lfirst(inner));
		references = list_concat(references, child->references);
	}
	find_copied_fields(pipeline, references);
	foreach (cell, pipeline->executables)
	{
		foreach (inner, ((Executable *) lfirst(cell))->references)
		{
			claim_fields(lfirst(cell), lfirst(inner));
			if (!((Reference *) lfirst(inner))->is_mapped)
				resolve_without_lookup(lfirst(inner));
		}
	}

	/* A source's id, written as it is, could point at the wrong row. */
	foreach (cell, references)
	{
		foreach (inner, ((Reference *) lfirst(cell))->fields)
		{
			Field *field = lfirst(inner);

			if (!field->is_resolved && !field->set_by_user)
				field->value = NULL;
		}
	}
}
