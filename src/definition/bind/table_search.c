/* Finds the tables, columns and references that a document's names stand for. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_index.h"
#include "catalog/pg_type.h"
#include "common/md5.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "storage/sinval.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "definition/bind/table_search.h"
#include "pg/compat.h"
#include "pg/quote.h"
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

const TableSearch *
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

static bool
holds_rows(char relkind)
{
	return relkind == RELKIND_RELATION || relkind == RELKIND_PARTITIONED_TABLE ||
		   relkind == RELKIND_VIEW || relkind == RELKIND_MATVIEW ||
		   relkind == RELKIND_FOREIGN_TABLE;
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

	if (OidIsValid(found) && holds_rows(get_rel_relkind(found)) && !list_member_oid(skipped, found))
		return found;

	found = InvalidOid;
	classes = table_open(RelationRelationId, AccessShareLock);
	ScanKeyInit(&key, Anum_pg_class_relnamespace, BTEqualStrategyNumber, F_OIDEQ, schema);
	scan = systable_beginscan(classes, InvalidOid, false, NULL, 1, &key);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_class class = (Form_pg_class) GETSTRUCT(tuple);

		if (!holds_rows(class->relkind) || !names_are_alike(NameStr(class->relname), name) ||
			list_member_oid(skipped, class->oid))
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
	return (FoundTable){search, object, relid};
}

FoundTable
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

FoundTable
table_of_source(const TableSearch *sources, const TableSearch *targets, const Step *step)
{
	const SourceStep *source = &step->source;
	FoundTable table;

	if (source->is_file && mapped_name(sources, source->object) == NULL &&
		mapped_name(sources, step->name) != NULL)
		return table_find(sources, step->name);
	if (!source->is_dataset)
		return table_find(sources, source->object);
	table = find_and_lock(search_for_dataset(targets, source->object), source->object, NIL);
	return OidIsValid(table.relid)
			   ? table
			   : find_and_lock(search_for_dataset(sources, source->object), source->object, NIL);
}

static FoundColumn *
describe_column(const FormData_pg_attribute *attribute)
{
	FoundColumn *column = palloc(sizeof(FoundColumn));

	*column = (FoundColumn){pstrdup(NameStr(attribute->attname)),
							attribute->attnum,
							getBaseType(attribute->atttypid),
							get_typtype(attribute->atttypid) == TYPTYPE_DOMAIN,
							attribute->attcollation,
							attribute->atthasdef || attribute->attidentity};
	return column;
}

List *
table_columns(Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);
	List *columns = NIL;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
		if (!TupleDescAttr(relation->rd_att, i)->attisdropped)
			columns = lappend(columns, describe_column(TupleDescAttr(relation->rd_att, i)));
	relation_close(relation, NoLock);
	return columns;
}

static const char *
mapped_column(FoundTable table, const char *field)
{
	return mapped_name(table.search, psprintf("%s.%s", table.object, field));
}

const FoundColumn *
table_find_column(FoundTable table, const char *field)
{
	const char *mapped = mapped_column(table, field);
	const char *name = short_name(mapped ? mapped : field);
	FoundColumn *found = NULL;
	AttrNumber exact;
	Relation relation;

	if (!OidIsValid(table.relid))
		return NULL;
	relation = relation_open(table.relid, AccessShareLock);
	exact = get_attnum(table.relid, name);
	if (exact > 0)
		found = describe_column(TupleDescAttr(relation->rd_att, exact - 1));
	for (int i = 0; exact <= 0 && i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(relation->rd_att, i);

		if (attribute->attisdropped || !names_are_alike(NameStr(attribute->attname), name))
			continue;
		if (found != NULL)
			ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
					errmsg("field \"%s\" matches several columns of %s", field,
						   quote_relation(table.relid)),
					errdetail("It could be \"%s\" or \"%s\".", found->name,
							  NameStr(attribute->attname)),
					errhint("Choose one in the mapping, under \"%s.%s\".", table.object, field));
		found = describe_column(attribute);
	}
	relation_close(relation, NoLock);
	return found;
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

/* The column's own foreign key, which has no columns if there is none. */
static ForeignKeyCacheInfo
find_foreign_key(Oid relid, const FoundColumn *column)
{
	Relation relation = relation_open(relid, AccessShareLock);
	ForeignKeyCacheInfo found = {0};
	List *keys = copyObject(RelationGetFKeyList(relation));
	ListCell *cell;

	/* A key to a partitioned table is listed again for each partition. */
	foreach (cell, keys)
	{
		const ForeignKeyCacheInfo *key = lfirst(cell);

		if (key->nkeys == 1 && key->conkey[0] == column->number &&
			(found.nkeys == 0 || !get_rel_relispartition(key->confrelid)))
			found = *key;
	}
	relation_close(relation, NoLock);
	return found;
}

bool
column_refers(Oid relid, const FoundColumn *column)
{
	return find_foreign_key(relid, column).nkeys > 0;
}

static bool
follow_foreign_key(FoundTable table, Relationship *reference, const char *object)
{
	ForeignKeyCacheInfo found = find_foreign_key(table.relid, reference->column);
	Relation relation;

	if (found.nkeys == 0)
		return false;

	reference->parent = (FoundTable){
		table.search, object_of_relation(table.search, found.confrelid, object), found.confrelid};
	relation = relation_open(found.confrelid, AccessShareLock);
	reference->key = describe_column(TupleDescAttr(relation->rd_att, found.confkey[0] - 1));
	relation_close(relation, NoLock);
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
	if (object == path && OidIsValid(reference.parent.relid))
		reference.parent.object = object_of_relation(table.search, reference.parent.relid, path);
	reference.key = table_find_column(reference.parent, "Id");
	return reference;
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

bool
column_is_unique(Oid relid, const FoundColumn *column)
{
	Relation relation = relation_open(relid, AccessShareLock);
	bool has_heirs =
		relation->rd_rel->relhassubclass && relation->rd_rel->relkind == RELKIND_RELATION;
	List *indexes = has_heirs ? NIL : RelationGetIndexList(relation);
	bool is_unique = false;
	ListCell *cell;

	foreach (cell, indexes)
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));
		Form_pg_index index;

		if (!HeapTupleIsValid(tuple))
			continue;
		index = (Form_pg_index) GETSTRUCT(tuple);
		is_unique |= index->indisunique && index->indimmediate && index->indisvalid &&
					 index->indnkeyatts == 1 && index->indkey.values[0] == column->number &&
					 heap_attisnull(tuple, Anum_pg_index_indpred, NULL);
		ReleaseSysCache(tuple);
	}
	relation_close(relation, NoLock);
	return is_unique;
}
