/* Finds the tables, columns and references that a document's names stand for. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "common/md5.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "storage/lmgr.h"
#include "storage/sinval.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "definition/bind/layout.h"
#include "definition/bind/table_search.h"
#include "pg/compat.h"
#include "pg/quote.h"
#include "pg/relation.h"
#include "pg/strings.h"

/* Datasets keep these names, so neither this length nor the hash may ever change. */
#define HASH_DIGITS 12

const char *
short_name(const char *name)
{
	char hash[MD5_PASSWD_LEN];
	const char *problem;
	int length = strlen(name);

	if (length < NAMEDATALEN)
		return name;
	if (!pg_md5_hash(name, length, hash, &problem))
		elog(ERROR, "could not hash a name: %s", problem);
	return psprintf("%.*s_%.*s", pg_mbcliplen(name, length, NAMEDATALEN - 2 - HASH_DIGITS), name,
					HASH_DIGITS, hash);
}

bool
names_are_alike(const char *a, const char *b)
{
	for (;; a++, b++)
	{
		while (*a == '_')
			a++;
		while (*b == '_')
			b++;
		if (pg_ascii_tolower(*a) != pg_ascii_tolower(*b))
			return false;
		if (*a == '\0')
			return true;
	}
}

const char *
mapped_name(const TableSearch *search, const char *key)
{
	if (search->sought != NULL)
		*search->sought = lappend(*search->sought, unconstify(char *, key));
	return doc_text(search->mapping, key);
}

/* A key that names one of the document's objects does not apply to a dataset of that name. */
static const TableSearch *
search_for_dataset(const TableSearch *search, const char *name)
{
	ListCell *cell;

	if (mapped_name(search, name) == NULL)
		return search;
	foreach (cell, search->graph->steps)
	{
		const Step *step = lfirst(cell);
		const char *object = step->kind == STEP_WRITE ? step->write.object
							 : step->kind == STEP_SOURCE && !step->source.is_dataset
								 ? step->source.object
								 : NULL;

		if (object != NULL && pg_strcasecmp(object, name) == 0)
		{
			TableSearch *unmapped = palloc(sizeof(TableSearch));

			*unmapped = *search;
			unmapped->mapping = NULL;
			return unmapped;
		}
	}
	return search;
}

static Oid
find_in_schema(const char *schema_name, const char *name, const List *skipped)
{
	Oid schema = get_namespace_oid(schema_name, true);
	Oid found = get_relname_relid(short_name(name), schema);
	List *names = NIL;
	Relation classes;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	if (OidIsValid(found) && relkind_is_table_or_view(get_rel_relkind(found)) &&
		!list_member_oid(skipped, found))
		return found;

	found = InvalidOid;
	classes = table_open(RelationRelationId, AccessShareLock);
	ScanKeyInit(&key, Anum_pg_class_relnamespace, BTEqualStrategyNumber, F_OIDEQ, schema);
	scan = systable_beginscan(classes, InvalidOid, false, NULL, 1, &key);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_class class = (Form_pg_class) GETSTRUCT(tuple);

		if (!relkind_is_table_or_view(class->relkind) ||
			!names_are_alike(NameStr(class->relname), name) || list_member_oid(skipped, class->oid))
			continue;
		found = class->oid;
		names = lappend(names, quote_relation(found));
	}
	systable_endscan(scan);
	table_close(classes, AccessShareLock);
	sort_strings(names);
	if (list_length(names) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_ALIAS),
				errmsg("object \"%s\" matches several tables", name),
				errdetail("It could be %s.", join_strings(names, " or ")),
				errhint("Choose one in the mapping."));
	return found;
}

static Oid
find_relation(const TableSearch *search, const char *object, const List *skipped)
{
	const char *mapped = mapped_name(search, object);
	List *schemas = search->schemas;
	Oid relid = InvalidOid;

	if (search->sought != NULL)
		return InvalidOid;
	if (mapped != NULL)
	{
		const RangeVar *name = makeRangeVarFromNameList(parse_qualified_name(mapped));

		object = name->relname;
		skipped = NIL;
		if (name->schemaname != NULL)
			schemas = list_make1(name->schemaname);
	}
	for (int i = 0; i < list_length(schemas) && !OidIsValid(relid); i++)
		relid = find_in_schema(list_nth(schemas, i), object, skipped);
	return relid;
}

static FoundTable
describe_table(const TableSearch *search, const char *object, Oid relid)
{
	return (FoundTable){search, object, relid, OidIsValid(relid) ? read_columns(relid) : NIL};
}

static FoundTable
find_and_lock(const TableSearch *search, const char *object, const List *skipped)
{
	uint64 changes;
	Oid relid;

	/* A loader may swap the table while we wait for its lock. */
	do
	{
		changes = SharedInvalidMessageCounter;
		relid = find_relation(search, object, skipped);
		if (OidIsValid(relid))
			LockRelationOid(relid, AccessShareLock);
	} while (changes != SharedInvalidMessageCounter);
	return describe_table(search, object, relid);
}

/*
 * A dataset is often named after the object that it is made from, and must not take its place. So
 * the definition's own never match, and another's only if no other table does.
 */
static FoundTable
table_find(const TableSearch *search, const char *object)
{
	FoundTable table = find_and_lock(search, object, search->all_datasets);

	return OidIsValid(table.relid) ? table : find_and_lock(search, object, search->own_datasets);
}

RangeVar *
dataset_table_name(const TableSearch *targets, const Step *step)
{
	const char *mapped =
		mapped_name(search_for_dataset(targets, step->dataset.name), step->dataset.name);
	RangeVar *name = mapped ? makeRangeVarFromNameList(parse_qualified_name(mapped))
							: makeRangeVar(NULL, pstrdup(short_name(step->dataset.name)), -1);

	if (name->schemaname == NULL && targets->schemas == NIL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
			errmsg("no schema for dataset \"%s\" of node \"%s\"", step->dataset.name, step->name),
			errhint("Import the definition again with a \"target_schema\"."));
	if (name->schemaname == NULL)
		name->schemaname = linitial(targets->schemas);
	return name;
}

const char *
dataset_named_as_replaced(const Graph *graph, const Step *step)
{
	ListCell *cell;

	if (step->kind != STEP_WRITE || step->write.action != WRITE_OVERWRITE || step->write.key != NIL)
		return NULL;
	foreach (cell, graph->steps)
	{
		const Step *other = lfirst(cell);

		if (other->kind == STEP_SOURCE && other->source.is_dataset &&
			other->source.object != NULL &&
			names_are_alike(other->source.object, step->write.object))
			return other->source.object;
	}
	return NULL;
}

FoundTable
table_of_target(const TableSearch *targets, const Step *step)
{
	const char *dataset = dataset_named_as_replaced(targets->graph, step);
	List *skipped = list_copy(targets->all_datasets);
	ListCell *cell;

	if (dataset == NULL)
		return table_find(targets, step->write.object);
	foreach (cell, targets->schemas)
		skipped = lappend_oid(
			skipped, get_relname_relid(short_name(dataset), get_namespace_oid(lfirst(cell), true)));
	return find_and_lock(targets, step->write.object, skipped);
}

/* A dataset must not be taken for a table whose rows the run replaces with a copy of it. */
static List *
tables_of_copies(const TableSearch *targets, const char *dataset)
{
	List *relids = NIL;
	ListCell *cell;

	foreach (cell, targets->graph->writes)
	{
		const Step *step = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (step->kind == STEP_WRITE && names_are_alike(step->write.object, dataset) &&
			dataset_named_as_replaced(targets->graph, step) != NULL)
			relids = lappend_oid(relids, table_of_target(targets, step).relid);
	}
	return relids;
}

/* A dataset that the definition has yet to fill must not be taken for the object of its name. */
static List *
tables_of_namesakes(const TableSearch *sources, const char *dataset)
{
	List *relids = NIL;
	ListCell *cell;

	if (graph_find_dataset(sources->graph, dataset) == NULL)
		return NIL;
	foreach (cell, sources->graph->steps)
	{
		const Step *step = lfirst(cell);

		if (step->kind == STEP_SOURCE && !step->source.is_dataset && step->source.object != NULL &&
			names_are_alike(step->source.object, dataset))
			relids = lappend_oid(relids, table_find(sources, step->source.object).relid);
	}
	return relids;
}

FoundTable
table_of_source(const TableSearch *sources, const TableSearch *targets, const Step *step)
{
	const SourceStep *source = &step->source;
	FoundTable table;
	List *skipped;

	if (source->is_file && mapped_name(sources, source->object) == NULL &&
		mapped_name(sources, step->name) != NULL)
		return table_find(sources, step->name);
	if (!source->is_dataset)
		return table_find(sources, source->object);
	skipped = list_concat(tables_of_namesakes(sources, source->object),
						  tables_of_copies(targets, source->object));
	table = find_and_lock(search_for_dataset(targets, source->object), source->object, skipped);
	return OidIsValid(table.relid) ? table
								   : find_and_lock(search_for_dataset(sources, source->object),
												   source->object, skipped);
}

static const char *
mapped_column(FoundTable table, const char *field)
{
	return mapped_name(table.search, psprintf("%s.%s", table.object, field));
}

static const FoundColumn *
found_column(const RelationColumn *column)
{
	FoundColumn *found = palloc(sizeof(FoundColumn));
	int32 typmod = column->typmod;
	Oid base_type = getBaseTypeAndTypmod(column->type, &typmod);

	*found = (FoundColumn){column->name,
						   base_type,
						   base_type != column->type,
						   column->collation,
						   TypeCategory(base_type) == TYPCATEGORY_STRING,
						   typmod};
	return found;
}

const char *
column_name_for(FoundTable table, const char *field)
{
	const char *mapped = mapped_column(table, field);

	return short_name(mapped ? mapped : column_in_layout(table, field));
}

bool
field_is_reference(const char *field)
{
	size_t length = strlen(field);

	return length >= 2 && strcmp(field + length - 2, "Id") == 0;
}

const FoundColumn *
table_find_column(FoundTable table, const char *field)
{
	const char *name = column_name_for(table, field);
	const RelationColumn *alike = NULL;
	ListCell *cell;

	foreach (cell, table.columns)
		if (strcmp(((RelationColumn *) lfirst(cell))->name, name) == 0)
			return found_column(lfirst(cell));
	foreach (cell, table.columns)
	{
		const RelationColumn *column = lfirst(cell);

		if (!names_are_alike(column->name, name))
			continue;
		if (alike != NULL)
			ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
					errmsg("field \"%s\" matches several columns of %s", field,
						   quote_relation(table.relid)),
					errdetail("It could be \"%s\" or \"%s\".", alike->name, column->name),
					errhint("Choose one in the mapping, under \"%s.%s\".", table.object, field));
		alike = column;
	}
	return alike != NULL ? found_column(alike) : NULL;
}

/* "Owner" may lead to the table that the mapping calls "User", and so to its mapped fields. */
static const char *
object_of_relation(const TableSearch *search, Oid relid, const char *otherwise)
{
	List *tried = NIL;
	ListCell *cell;

	if (search->mapping == NULL)
		return otherwise;
	foreach (cell, search->mapping->members)
	{
		const char *key = ((Doc *) lfirst(cell))->key;
		char *object = pnstrdup(key, strcspn(key, "."));

		if (find_string(tried, object) >= 0)
			continue;
		if (find_relation(search, object, search->all_datasets) == relid)
			return object;
		tried = lappend(tried, object);
	}
	return otherwise;
}

/* Returns the table's foreign key on just this column, or NULL. Of several, it is the last. */
static const ForeignKey *
find_foreign_key(Oid relid, const FoundColumn *column)
{
	List *keys = read_foreign_keys(relid);
	const ForeignKey *found = NULL;
	ListCell *cell;

	foreach (cell, keys)
	{
		const ForeignKey *key = lfirst(cell);

		if (!key->is_on_partition && list_length(key->columns) == 1 &&
			strcmp(linitial(key->columns), column->name) == 0)
			found = key;
	}
	return found;
}

bool
column_refers(Oid relid, const FoundColumn *column)
{
	return find_foreign_key(relid, column) != NULL;
}

bool
column_is_unique(Oid relid, const FoundColumn *column)
{
	return columns_are_unique(relid, list_make1(unconstify(char *, column->name)));
}

static bool
follow_foreign_key(FoundTable table, Relationship *reference, const char *object)
{
	const ForeignKey *key = find_foreign_key(table.relid, reference->column);

	if (key == NULL)
		return false;
	reference->parent = describe_table(
		table.search, object_of_relation(table.search, key->parent, object), key->parent);
	reference->key = found_column(read_column(key->parent, linitial(key->parent_columns)));
	return true;
}

Relationship
table_follow(FoundTable table, const char *relationship, const char *object)
{
	int stem = (int) strlen(relationship) - strlen("__r");
	bool is_custom = stem > 0 && (pg_strcasecmp(relationship + stem, "__r") == 0 ||
								  pg_strcasecmp(relationship + stem, "__c") == 0);
	const char *path = psprintf("%s.%s", table.object, relationship);
	Relationship reference = {.field = is_custom ? psprintf("%.*s__c", stem, relationship)
												 : psprintf("%sId", relationship)};

	if (mapped_name(table.search, path) != NULL && strcmp(relationship, reference.field) != 0)
		object = path;
	else if (object == NULL)
		object = is_custom && mapped_name(table.search, relationship) == NULL ? reference.field
																			  : relationship;

	reference.column = table_find_column(table, reference.field);
	if (reference.column != NULL && follow_foreign_key(table, &reference, object))
		return reference;
	reference.parent = table_find(table.search, object);
	if (object == relationship && !OidIsValid(reference.parent.relid) &&
		mapped_name(table.search, object) == NULL && standard_parent(table.object, object) != NULL)
		reference.parent = table_find(table.search, standard_parent(table.object, object));
	if (object == path && OidIsValid(reference.parent.relid))
		reference.parent.object = object_of_relation(table.search, reference.parent.relid, path);
	reference.key = table_find_column(reference.parent, "Id");
	return reference;
}

/* A column's own name may hold dots. */
const FoundColumn *
table_follow_path(FoundTable *table, const char **path)
{
	const FoundColumn *column;
	const char *dot;

	while ((column = table_find_column(*table, *path)) == NULL &&
		   (dot = strchr(*path, '.')) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		*table = table_follow(*table, pnstrdup(*path, dot - *path), NULL).parent;
		*path = dot + 1;
	}
	return column;
}

FoundTable
table_require(FoundTable table, const char *place)
{
	const char *mapped = mapped_name(table.search, table.object);

	if (!OidIsValid(table.relid))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("no table for object \"%s\" in %s", table.object, place),
				mapped
					? errdetail("The mapping names %s, which does not exist.", mapped)
					: errdetail("Schemas searched: %s.", join_strings(table.search->schemas, ", ")),
				errhint("Create the table, or import the definition again with another \"%s\" or "
						"\"mapping\". hierroll.definition_tables lists all that it needs.",
						table.search->argument));
	return table;
}

const FoundColumn *
table_require_column(FoundTable table, const char *field, const char *place)
{
	const FoundColumn *column = table_find_column(table, field);
	const char *mapped = mapped_column(table, field);

	if (column == NULL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("no column for field \"%s\" of object \"%s\" in %s", field, table.object, place),
			errdetail("Table %s has no column like \"%s\".", quote_relation(table.relid),
					  mapped ? mapped : field),
			errhint("Add the column, or name it in the mapping under \"%s.%s\".", table.object,
					field));
	return column;
}

Relationship
relationship_require(FoundTable table, Relationship reference, const char *place)
{
	table_require_column(table, reference.field, place);
	if (reference.key == NULL)
		table_require_column(table_require(reference.parent, place), "Id", place);
	return reference;
}
