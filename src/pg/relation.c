#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/relation.h"
#include "pg/strings.h"

bool
columns_include(const List *columns, const List *some)
{
	ListCell *cell;

	foreach (cell, some)
		if (find_string(columns, lfirst(cell)) < 0)
			return false;
	return true;
}

bool
same_columns(const List *one, const List *other)
{
	return strcmp(column_list_text(one), column_list_text(other)) == 0;
}

char *
column_list_text(const List *columns)
{
	List *quoted = NIL;
	ListCell *cell;

	foreach (cell, columns)
		quoted = lappend(quoted, unconstify(char *, quote_identifier(lfirst(cell))));
	return join_strings(quoted, ", ");
}

static List *
column_names(Oid relid, const AttrNumber *numbers, int count)
{
	List *names = NIL;

	for (int i = 0; i < count; i++)
		names = lappend(names, get_attname(relid, numbers[i], false));
	return names;
}

static FormData_pg_constraint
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

		if (twin->parent == key->parent && same_columns(twin->columns, key->columns) &&
			same_columns(twin->parent_columns, key->parent_columns))
		{
			twin->deferrable = false;
			return keys;
		}
	}
	return lappend(keys, key);
}

static List *
add_foreign_keys(List *keys, Oid relid, bool is_partition)
{
	Relation table = table_open(relid, AccessShareLock);
	List *cached = copyObjectImpl(RelationGetFKeyList(table));
	ListCell *cell;

	table_close(table, NoLock);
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
							.match_full = form.confmatchtype == FKCONSTR_MATCH_FULL};
		keys = add_foreign_key(keys, key);
	}
	return keys;
}

List *
table_foreign_keys(Oid relid)
{
	List *keys = add_foreign_keys(NIL, relid, false);
	ListCell *cell;

	if (get_rel_relkind(relid) == RELKIND_PARTITIONED_TABLE)
		foreach (cell, list_delete_first(find_all_inheritors(relid, AccessShareLock, NULL)))
			keys = add_foreign_keys(keys, lfirst_oid(cell), true);
	list_sort(keys, compare_foreign_keys);
	return keys;
}

List *
tables_above(Oid relid, const List *last)
{
	List *tables = list_make1_oid(relid);
	ListCell *cell;

	for (int i = 0; i < list_length(tables); i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (list_member_oid(last, list_nth_oid(tables, i)))
			continue;
		foreach (cell, table_foreign_keys(list_nth_oid(tables, i)))
			tables = list_append_unique_oid(tables, ((ForeignKey *) lfirst(cell))->parent);
	}
	return tables;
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
table_unique_keys(Oid relid, List **primary_key)
{
	Relation table = table_open(relid, AccessShareLock);
	List *keys = NIL;
	ListCell *cell;

	*primary_key = NIL;
	foreach (cell, RelationGetIndexList(table))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		Form_pg_index form = index->rd_index;

		if (form->indisunique && form->indisvalid && RelationGetIndexExpressions(index) == NIL)
		{
			List *columns = column_names(relid, form->indkey.values, form->indnkeyatts);

			if (form->indisprimary)
				*primary_key = columns;
			else if (covers_all_keys(index, columns))
				keys = lappend(keys, columns);
		}
		index_close(index, AccessShareLock);
	}
	table_close(table, NoLock);
	return keys;
}
