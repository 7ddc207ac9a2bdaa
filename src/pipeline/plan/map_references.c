/* Finds the executable that each reference leads to, and the fields that its lookup fills. */
#include "postgres.h"

#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "pipeline/plan/map_references.h"

/* The source need have no foreign key on the origins, but if it has, that says what they name. */
static const ForeignKey *
source_foreign_key(const Executable *child, const Reference *reference)
{
	List *columns = NIL;
	ListCell *cell;

	if (reference->condition != NULL)
		return NULL;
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

/*
 * Several executables may write the parent table, and the reference should go through the one that
 * reads the parent rows. These tests tell, the surest first: each outweighs all that follow it.
 */
static int
parent_score(const Executable *parent, const Executable *child, const ForeignKey *in_source)
{
	bool tests[] = {/* The source's own foreign key names its source. */
					in_source != NULL && in_source->parent == parent->source,
					/* It is the child itself, whose rows then refer to each other. */
					parent == child,
					/* Both delete, or neither does. */
					is_delete(parent) == is_delete(child),
					/* It can add a parent that the target lacks. */
					inserts_rows(parent),
					/* Its source has the name of the table. */
					strcmp(get_rel_name(parent->source), get_rel_name(parent->target)) == 0};
	int score = 0;

	for (int i = 0; i < lengthof(tests); i++)
		score = 2 * score + tests[i];
	return score;
}

/* Returns NULL if no executable writes the parent table. Among equals, the first added wins. */
static Executable *
choose_parent(const Executable *child, const Reference *reference, const ForeignKey *in_source)
{
	Executable *best = NULL;
	ListCell *cell;

	foreach (cell, child->plan->executables)
	{
		Executable *other = lfirst(cell);

		if (other->target != reference->key->parent)
			continue;
		if (best == NULL ||
			parent_score(other, child, in_source) > parent_score(best, child, in_source))
			best = other;
	}
	return best;
}

/* Returns the key's parent columns in the parent's source, or NIL unless that has them all. */
static List *
named_columns(const Executable *parent, const ForeignKey *key)
{
	List *values = NIL;
	ListCell *cell;

	if (key == NULL)
		return NIL;
	foreach (cell, key->parent_columns)
		values = lappend(values, source_column(parent, lfirst(cell)));
	return list_member_ptr(values, NULL) ? NIL : values;
}

/*
 * Returns the values of the parent's source that the child's origins name. They are the columns of
 * the source's foreign key, or else those of the target's, or else the parent's source key.
 */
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

	values = list_copy(parent->source_id);
	foreach (cell, parent->key)
		values = lappend(values, ((Field *) lfirst(cell))->value);
	if (list_length(values) != list_length(reference->fields) || list_member_ptr(values, NULL))
		return NIL;
	return values;
}

/* A row that fails the condition names no parent by this reference, just as if it held NULL. */
static SqlExpr *
conditional_origin(const Executable *child, const Reference *reference, SqlExpr *origin)
{
	if (reference->condition == NULL || origin == NULL)
		return origin;
	return argument_expression(
		child->scope, "condition",
		psprintf("CASE WHEN %s THEN %s END",
				 argument_condition(child->scope, "condition", reference->condition)->sql,
				 origin->sql));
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
		reference->origins =
			lappend(reference->origins, conditional_origin(child, reference, field->origin));
	}
}

static const Field *
parent_field(const Reference *reference, int part)
{
	return field_named(reference->parent, list_nth(reference->key->parent_columns, part));
}

/* Does the parent's column hold in the target just what it holds in the source? */
static bool
parent_is_copied(const Reference *reference, int part)
{
	const Field *field = parent_field(reference, part);

	return field->is_copied && same_value(field->value, list_nth(reference->parent_values, part));
}

/* A column is copied unless some chain of references leads from it to one that is not. */
static void
find_copied_fields(const PipelinePlan *plan, const List *references)
{
	bool changed = true;
	ListCell *cell;
	ListCell *part;

	foreach (cell, plan->executables)
		foreach (part, ((Executable *) lfirst(cell))->fields)
			((Field *) lfirst(part))->is_copied = ((Field *) lfirst(part))->value != NULL;
	while (changed)
	{
		changed = false;
		foreach (cell, references)
		{
			const Reference *reference = lfirst(cell);

			if (!reference->is_mapped)
				continue;
			foreach (part, reference->fields)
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

/*
 * A lookup fills the reference's columns, but for those that a narrower reference fills, and
 * those that can never be empty and are known without it: the company of (company, parent_code).
 */
static void
claim_fields(Reference *reference)
{
	List *nullable = nullable_fields(reference);
	ListCell *cell;

	Assert(reference->is_mapped);
	foreach (cell, reference->fields)
	{
		Field *field = lfirst(cell);

		if (field->lookups != NIL && (reference->condition == NULL ||
									  ((Reference *) linitial(field->lookups))->condition == NULL))
			continue;
		field->is_resolved = true;
		if (field->is_copied && reference->condition == NULL && !list_member_ptr(nullable, field) &&
			(nullable != NIL || parent_field(reference, foreach_current_index(cell))->is_key))
			continue;
		field->lookups = lappend(field->lookups, reference);
	}
}

/* A reference is left empty by setting the fields that its lookup fills to NULL. */
static bool
can_be_left_null(const Executable *child, const Reference *reference)
{
	List *nullable = nullable_fields(reference);
	List *emptied = is_delete(child) ? nullable : filled_fields(reference);

	return emptied != NIL && list_difference_ptr(emptied, nullable) == NIL &&
		   (!reference->key->match_full || list_length(emptied) == list_length(reference->fields));
}

/* A code such as a currency's means the same on both sides. A number or a default may not. */
static bool
names_natural_key(const Reference *reference, int part)
{
	const RelationColumn *column =
		read_column(reference->key->parent, list_nth(reference->key->parent_columns, part));

	return !column->has_default && TypeCategory(column->type) != TYPCATEGORY_NUMERIC;
}

/* Marks the fields of an unmapped reference whose source value is right for the target as it is. */
static void
resolve_without_lookup(const Reference *reference)
{
	ListCell *cell;

	foreach (cell, reference->fields)
	{
		Field *field = lfirst(cell);
		int part = foreach_current_index(cell);

		if (reference->is_shared ||
			((field->is_key || !reference->is_constraint) && names_natural_key(reference, part)) ||
			(reference->parent_values != NIL && parent_is_copied(reference, part) &&
			 (field->is_key || field->not_null)))
			field->is_resolved = true;
	}
}

void
map_references(PipelinePlan *plan)
{
	List *references = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, plan->executables)
	{
		Executable *child = lfirst(cell);

		foreach (inner, child->references)
			find_parent(child, lfirst(inner));
		references = list_concat(references, child->references);
	}
	find_copied_fields(plan, references);
	foreach (cell, plan->executables)
	{
		foreach (inner, ((Executable *) lfirst(cell))->references)
		{
			Reference *reference = lfirst(inner);

			if (reference->is_mapped)
				claim_fields(reference);
			else
				resolve_without_lookup(reference);
			reference->may_be_null = can_be_left_null(lfirst(cell), reference);
		}
	}

	/* An unresolved field is unmapped, since the source's id could name the wrong target row. */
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
