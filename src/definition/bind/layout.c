/* Knows the columns of Heroku Connect and Fivetran, and Salesforce's standard relationships. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "definition/bind/layout.h"
#include "pg/cast.h"
#include "pg/relation.h"

static const RelationColumn *
column_called(FoundTable table, const char *name)
{
	ListCell *cell;

	foreach (cell, table.columns)
		if (pg_strcasecmp(((RelationColumn *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

/* Heroku Connect numbers the rows in "id", and keeps the record's Id in "sfid". */
const char *
column_in_layout(FoundTable table, const char *field)
{
	const RelationColumn *sfid, *id;

	if (pg_strcasecmp(field, "Id") != 0 || strcmp(field, "id") == 0 ||
		(sfid = column_called(table, "sfid")) == NULL)
		return field;
	id = column_called(table, "id");
	return id == NULL || is_integer_type(id->type) ? sfid->name : field;
}

bool
is_loaders_column(const char *name)
{
	return strncmp(name, "_fivetran_", strlen("_fivetran_")) == 0 ||
		   strncmp(name, "_hc_", strlen("_hc_")) == 0;
}

static List *
unless_flag_is(List *conditions, const char *alias, const FoundColumn *column, bool value)
{
	const char *sql;

	if (column == NULL)
		return conditions;
	sql = psprintf("%s.%s", alias, quote_identifier(column->name));
	if (column->type != BOOLOID)
		sql = psprintf("hierroll.formula_boolean(%s::pg_catalog.text, %s)", sql,
					   quote_literal_cstr(psprintf("in column \"%s\"", column->name)));
	return lappend(conditions, psprintf("%s IS NOT %s", sql, value ? "TRUE" : "FALSE"));
}

static const FoundColumn *
loaders_column(FoundTable table, const char *name)
{
	return column_called(table, name) != NULL ? table_find_column(table, name) : NULL;
}

List *
live_row_conditions(FoundTable table, const char *alias, bool is_object)
{
	List *conditions = NIL;

	if (is_object)
		conditions = unless_flag_is(conditions, alias, table_find_column(table, "IsDeleted"), true);
	conditions =
		unless_flag_is(conditions, alias, loaders_column(table, "_fivetran_deleted"), true);

	/* In its history mode Fivetran keeps every version of a record. */
	return unless_flag_is(conditions, alias, loaders_column(table, "_fivetran_active"), false);
}

/* The Parent of a CaseComment or an AccountFeed is the record that it is about. */
static const char *
parent_of(const char *object)
{
	static const char *const suffixes[] = {"Comment", "Feed", "History", "Share", "TeamMember"};

	for (int i = 0; i < lengthof(suffixes); i++)
	{
		int stem = (int) strlen(object) - (int) strlen(suffixes[i]);

		if (stem > 0 && strcmp(object + stem, suffixes[i]) == 0)
			return psprintf("%.*s%s", stem, object, object[stem - 1] == '_' ? "c" : "");
	}
	return object;
}

const char *
standard_parent(const char *object, const char *relationship)
{
	static const char *const parents[][2] = {
		{"Owner", "User"},
		{"CreatedBy", "User"},
		{"LastModifiedBy", "User"},
		{"Manager", "User"},
		{"ReportsTo", "Contact"},
		{"ParentRole", "UserRole"},
		{"ConvertedAccount", "Account"},
		{"ConvertedContact", "Contact"},
		{"ConvertedOpportunity", "Opportunity"},
	};

	if (pg_strcasecmp(relationship, "Parent") == 0)
		return parent_of(object);
	for (int i = 0; i < lengthof(parents); i++)
		if (pg_strcasecmp(relationship, parents[i][0]) == 0)
			return parents[i][1];
	return NULL;
}
