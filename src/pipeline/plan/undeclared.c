/* Finds the columns that are named like references but are not known as any. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/strings.h"
#include "pipeline/plan/field.h"
#include "pipeline/plan/undeclared.h"

/* An executable whose rows may get other ids, and what columns may call its table. */
typedef struct Remapped
{
	const Executable *executable;
	const Field *id;
	List *names;
} Remapped;

/* Returns a name in lower case and without underscores, so that account_id and AccountId agree. */
static char *
fold_name(const char *name)
{
	char *folded = palloc0(strlen(name) + 1);

	for (char *out = folded; *name != '\0'; name++)
		if (*name != '_' && *name != ' ')
			*out++ = pg_ascii_tolower(*name);
	return folded;
}

/* Returns NULL unless the name is longer than the ending, and has it. */
static char *
without_ending(const char *name, const char *ending)
{
	int length = (int) strlen(name) - (int) strlen(ending);

	return length > 0 && strcmp(name + length, ending) == 0 ? pnstrdup(name, length) : NULL;
}

/* Returns the folded names of a column that refers to the table, whose own may be a plural. */
static List *
referring_names(Oid table)
{
	static const char *const plurals[][2] = {{"", ""},	   {"s", ""},		   {"es", ""},
											 {"ies", "y"}, {"eople", "erson"}, {"ren", ""}};
	const char *name = fold_name(get_rel_name(table));
	List *names = NIL;

	for (int i = 0; i < lengthof(plurals); i++)
		if (without_ending(name, plurals[i][0]) != NULL)
			names = lappend(names,
							psprintf("%s%sid", without_ending(name, plurals[i][0]), plurals[i][1]));
	return names;
}

/* Returns the table's id, unless a row is sure to have the same one on both sides. */
static const Field *
remapped_id(const Executable *executable)
{
	ListCell *cell;

	foreach (cell, executable->fields)
	{
		const Field *field = lfirst(cell);
		bool keeps_id = field->is_copied && (field->is_key || executable->key == NIL) &&
						value_column_name(executable->source, field->value) != NULL;

		if ((field->is_primary || field->is_surrogate) && field->origin == NULL && !keeps_id)
			return field;
	}
	return NULL;
}

/* Does the name end in the words of one of these, as billing_account_id and OwnerUserId do? */
static bool
ends_in(const char *name, const List *endings)
{
	for (const char *c = name + 1; *c != '\0'; c++)
		if ((c[-1] == '_' || (*c >= 'A' && *c <= 'Z')) && find_string(endings, fold_name(c)) >= 0)
			return true;
	return false;
}

/* Is it the id of a pair such as owner_type and owner_id, which may lead to any table? */
static bool
has_type_column(const Executable *executable, const char *folded)
{
	const char *stem = without_ending(folded, "id");
	ListCell *cell;

	foreach (cell, executable->fields)
		if (strcmp(fold_name(((Field *) lfirst(cell))->name), psprintf("%stype", stem)) == 0)
			return true;
	return false;
}

/* The table's very name settles it. A weaker likeness counts only if the types agree too. */
static const Executable *
likely_parent(const Executable *child, const Field *field, const List *remapped)
{
	const char *folded = fold_name(field->name);
	const Executable *likely = NULL;
	bool is_polymorphic;
	ListCell *cell;

	if (without_ending(folded, "id") == NULL)
		return NULL;
	is_polymorphic = has_type_column(child, folded);
	foreach (cell, remapped)
	{
		const Remapped *parent = lfirst(cell);
		bool is_own = parent->executable->target == child->target;

		if (find_string(parent->names, folded) >= 0)
		{
			/* In its own table, such a column is the row's number and no reference. */
			return is_own ? NULL : parent->executable;
		}
		if (likely == NULL && types_agree(field->type, parent->id->type) &&
			(ends_in(field->name, parent->names) ||
			 (is_own ? strcmp(folded, "parentid") == 0 : is_polymorphic)))
			likely = parent->executable;
	}
	return likely;
}

/* Is the field a copy of the source's column that the user never asked for by name? */
static bool
is_copied_by_default(const Executable *executable, const Field *field)
{
	return field->origin == NULL && !field->set_by_user &&
		   !(field->is_key && executable->request->source_key != NULL);
}

void
find_undeclared_references(const PipelinePlan *plan)
{
	List *remapped = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, plan->executables)
	{
		Remapped *table = palloc(sizeof(Remapped));

		table->executable = lfirst(cell);
		table->id = remapped_id(table->executable);
		table->names = referring_names(table->executable->target);
		if (table->id != NULL)
			remapped = lappend(remapped, table);
	}
	foreach (cell, plan->executables)
	{
		CHECK_FOR_INTERRUPTS();
		foreach (inner, written_fields(lfirst(cell)))
			if (is_copied_by_default(lfirst(cell), lfirst(inner)))
				((Field *) lfirst(inner))->likely_parent =
					likely_parent(lfirst(cell), lfirst(inner), remapped);
	}
}

char *
undeclared_problem(const Executable *executable, const Field *field)
{
	return psprintf("%s.%s looks like a reference to %s, whose rows get other ids, but no foreign "
					"key says so",
					executable->name, quote_identifier(field->name),
					has_type_column(executable, fold_name(field->name))
						? "one of several tables"
						: field->likely_parent->name);
}

void
refuse_undeclared_references(const PipelinePlan *plan)
{
	List *problems = NIL;
	ListCell *cell;
	ListCell *inner;

	foreach (cell, plan->executables)
		foreach (inner, ((Executable *) lfirst(cell))->fields)
			if (((Field *) lfirst(inner))->likely_parent != NULL)
				problems = lappend(problems, undeclared_problem(lfirst(cell), lfirst(inner)));
	if (problems != NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("%s", (char *) linitial(problems)),
				list_length(problems) > 1
					? errdetail("Also:\n%s", join_strings(list_copy_tail(problems, 1), "\n"))
					: 0,
				errhint(UNDECLARED_HINT));
}
