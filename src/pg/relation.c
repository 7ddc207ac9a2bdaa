/* Reads a relation's columns, unique keys and foreign keys from the catalogs. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "nodes/parsenodes.h"
#include "parser/parse_relation.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/relation.h"
#include "pg/strings.h"

bool
relkind_is_table_or_view(char relkind)
{
	return relkind == RELKIND_RELATION || relkind == RELKIND_PARTITIONED_TABLE ||
		   relkind == RELKIND_VIEW || relkind == RELKIND_MATVIEW ||
		   relkind == RELKIND_FOREIGN_TABLE;
}

static RelationColumn *
describe_column(Form_pg_attribute attribute)
{
	RelationColumn *column = palloc(sizeof(RelationColumn));

	*column = (RelationColumn){.name = pstrdup(NameStr(attribute->attname)),
							   .number = attribute->attnum,
							   .type = attribute->atttypid,
							   .typmod = attribute->atttypmod,
							   .collation = attribute->attcollation,
							   .not_null = attribute->attnotnull,
							   .has_default = attribute->atthasdef,
							   .is_generated = attribute->attgenerated != '\0',
							   .identity = attribute->attidentity};
	return column;
}

List *
read_columns(Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);
	TupleDesc attributes = RelationGetDescr(relation);
	List *columns = NIL;

	for (int i = 0; i < attributes->natts; i++)
		if (!TupleDescAttr(attributes, i)->attisdropped)
			columns = lappend(columns, describe_column(TupleDescAttr(attributes, i)));
	relation_close(relation, NoLock);
	return columns;
}

RelationColumn *
read_column(Oid relid, const char *name)
{
	Relation relation = relation_open(relid, AccessShareLock);
	AttrNumber number = attnameAttNum(relation, name, false);
	RelationColumn *column = NULL;

	if (number != InvalidAttrNumber)
		column = describe_column(TupleDescAttr(RelationGetDescr(relation), number - 1));
	relation_close(relation, NoLock);
	return column;
}

static List *
column_names(Oid relid, const AttrNumber *numbers, int count)
{
	List *names = NIL;

	for (int i = 0; i < count; i++)
		names = lappend(names, get_attname(relid, numbers[i], false));
	return names;
}

FormData_pg_constraint
read_constraint(Oid oid)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(oid));
	FormData_pg_constraint form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for constraint %u", oid);
	form = *(Form_pg_constraint) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);
	return form;
}

static int
compare_foreign_keys(const ListCell *a, const ListCell *b)
{
	const ForeignKey *one = lfirst(a);
	const ForeignKey *other = lfirst(b);
	int wider = list_length(one->columns) - list_length(other->columns);

	return wider != 0 ? wider : strcmp(one->name, other->name);
}

static List *
add_foreign_key(List *keys, ForeignKey *key)
{
	ListCell *cell;

	foreach (cell, keys)
	{
		ForeignKey *twin = lfirst(cell);

		if (twin->parent == key->parent && strings_equal(twin->columns, key->columns) &&
			strings_equal(twin->parent_columns, key->parent_columns))
		{
			/* To defer one of the two would leave the other in force. */
			twin->deferrable = false;
			return keys;
		}
	}
	return lappend(keys, key);
}

static List *
add_foreign_keys(List *keys, Oid relid, bool is_partition)
{
	Relation table = relation_open(relid, AccessShareLock);
	List *cached = copyObjectImpl(RelationGetFKeyList(table));
	ListCell *cell;

	relation_close(table, NoLock);
	foreach (cell, cached)
	{
		const ForeignKeyCacheInfo *info = lfirst(cell);
		FormData_pg_constraint form = read_constraint(info->conoid);
		ForeignKey *key;

		/* A key to or from a partitioned table is repeated for each of its partitions. */
		if (OidIsValid(form.conparentid) &&
			(is_partition || read_constraint(form.conparentid).conrelid == relid))
			continue;
		key = palloc(sizeof(ForeignKey));
		*key = (ForeignKey){.name = pstrdup(NameStr(form.conname)),
							.parent = info->confrelid,
							.columns = column_names(relid, info->conkey, info->nkeys),
							.parent_columns =
								column_names(info->confrelid, info->confkey, info->nkeys),
							.deferrable = form.condeferrable && !is_partition,
							.initially_deferred = form.condeferred,
							.match_full = form.confmatchtype == FKCONSTR_MATCH_FULL,
							.is_on_partition = is_partition};
		keys = add_foreign_key(keys, key);
	}
	return keys;
}

List *
read_foreign_keys(Oid relid)
{
	List *keys = add_foreign_keys(NIL, relid, false);
	ListCell *cell;

	if (get_rel_relkind(relid) == RELKIND_PARTITIONED_TABLE)
		foreach (cell, list_delete_first(find_all_inheritors(relid, AccessShareLock, NULL)))
			keys = add_foreign_keys(keys, lfirst_oid(cell), true);
	list_sort(keys, compare_foreign_keys);
	return keys;
}

bool
foreign_key_leads_to(const ForeignKey *key, Oid relid)
{
	return key->parent == relid || (get_rel_relispartition(relid) &&
									list_member_oid(get_partition_ancestors(relid), key->parent));
}

/* An index that leaves out only the rows without a key still keeps the key unique. */
static bool
covers_all_keys(Relation index, const List *columns)
{
	ListCell *cell;

	foreach (cell, RelationGetIndexPredicate(index))
	{
		const NullTest *test = lfirst(cell);

		if (!IsA(test, NullTest) || test->nulltesttype != IS_NOT_NULL || !IsA(test->arg, Var) ||
			find_string(columns, get_attname(index->rd_index->indrelid,
											 ((Var *) test->arg)->varattno, false)) < 0)
			return false;
	}
	return true;
}

List *
read_unique_keys(Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(relation))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		Form_pg_index form = index->rd_index;

		if (form->indisunique && RelationGetIndexExpressions(index) == NIL)
		{
			UniqueKey *key = palloc(sizeof(UniqueKey));

			key->columns = column_names(relid, form->indkey.values, form->indnkeyatts);
			key->is_primary = form->indisprimary;
			key->is_deferrable = !form->indimmediate;
			key->is_partial = !form->indisvalid || !covers_all_keys(index, key->columns);
			keys = lappend(keys, key);
		}
		index_close(index, AccessShareLock);
	}
	relation_close(relation, NoLock);
	return keys;
}

List *
primary_key_columns(const List *unique_keys)
{
	ListCell *cell;

	foreach (cell, unique_keys)
		if (((UniqueKey *) lfirst(cell))->is_primary)
			return ((UniqueKey *) lfirst(cell))->columns;
	return NIL;
}

bool
columns_are_unique(Oid relid, const List *columns)
{
	List *keys = read_unique_keys(relid);
	ListCell *cell;

	if (get_rel_relkind(relid) == RELKIND_RELATION && has_subclass(relid))
		return false;
	foreach (cell, keys)
	{
		const UniqueKey *key = lfirst(cell);

		if (!key->is_partial && !key->is_deferrable && strings_include(columns, key->columns))
			return true;
	}
	return false;
}

bool
column_leads_index(Oid relid, const char *column, Oid method)
{
	Relation table = relation_open(relid, AccessShareLock);
	AttrNumber number = attnameAttNum(table, column, false);
	bool leads = false;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(table))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		leads |= index->rd_index->indisvalid && index->rd_rel->relam == method &&
				 number != InvalidAttrNumber && index->rd_index->indkey.values[0] == number &&
				 index->rd_indcollation[0] == attnumCollationId(table, number) &&
				 RelationGetIndexPredicate(index) == NIL;
		index_close(index, AccessShareLock);
	}
	relation_close(table, NoLock);
	return leads;
}

bool
relation_has_pages(Oid relid)
{
	Relation table = relation_open(relid, AccessShareLock);
	bool has_pages = RelationGetNumberOfBlocks(table) > 0;

	relation_close(table, NoLock);
	return has_pages;
}
