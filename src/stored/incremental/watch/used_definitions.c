/*
 * Follows pg_depend from an expression's functions. PostgreSQL records nothing for a body that is
 * a string, so that counts as using whatever is named like one of its words, and every operator
 * and cast that is not built in.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_language.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "stored/incremental/watch/used_definitions.h"

typedef struct DefinitionWalk
{
	List *found;		  /* of UsedDefinition; also the queue of those to follow */
	List *whole_catalogs; /* the OIDs of those that have been added whole */
} DefinitionWalk;

static void
add(DefinitionWalk *walk, Oid catalog_oid, Oid oid)
{
	UsedDefinition *used;
	Relation catalog;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach (cell, walk->found)
	{
		used = lfirst(cell);
		if (used->oid == oid && used->catalog == catalog_oid)
			return;
	}
	catalog = table_open(catalog_oid, AccessShareLock);
	used = palloc(sizeof(UsedDefinition));
	*used = (UsedDefinition){
		catalog_oid, oid,
		get_catalog_object_by_oid(catalog, get_object_attnum_oid(catalog_oid), oid)};
	table_close(catalog, AccessShareLock);

	/* Nothing locks it, so it may just have been dropped. */
	if (used->row != NULL)
		walk->found = lappend(walk->found, used);
}

/* Adds the rows that match the key, but for those that are built in or temporary. */
static void
add_matching(DefinitionWalk *walk, Oid catalog_oid, Oid index, ScanKey key)
{
	Relation catalog = table_open(catalog_oid, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, index, true, NULL, 1, key);
	TupleDesc columns = RelationGetDescr(catalog);
	AttrNumber schema = get_object_attnum_namespace(catalog_oid);
	HeapTuple row;
	bool is_null;

	while ((row = systable_getnext(scan)) != NULL)
	{
		Oid oid = DatumGetObjectId(
			heap_getattr(row, get_object_attnum_oid(catalog_oid), columns, &is_null));

		if (oid >= FirstNormalObjectId &&
			(schema == InvalidAttrNumber ||
			 !isAnyTempNamespace(DatumGetObjectId(heap_getattr(row, schema, columns, &is_null)))))
			add(walk, catalog_oid, oid);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

static void
add_whole_catalog(DefinitionWalk *walk, Oid catalog)
{
	ScanKeyData key;

	if (list_member_oid(walk->whole_catalogs, catalog))
		return;
	walk->whole_catalogs = lappend_oid(walk->whole_catalogs, catalog);
	ScanKeyInit(&key, get_object_attnum_oid(catalog), BTGreaterEqualStrategyNumber, F_OIDGE,
				ObjectIdGetDatum(FirstNormalObjectId));
	add_matching(walk, catalog, get_object_oid_index(catalog), &key);
}

static void
add_named(DefinitionWalk *walk, char *name)
{
	ScanKeyData key;

	truncate_identifier(name, strlen(name), false);
	ScanKeyInit(&key, Anum_pg_proc_proname, BTEqualStrategyNumber, F_NAMEEQ, CStringGetDatum(name));
	add_matching(walk, ProcedureRelationId, ProcedureNameArgsNspIndexId, &key);
	ScanKeyInit(&key, Anum_pg_type_typname, BTEqualStrategyNumber, F_NAMEEQ, CStringGetDatum(name));
	add_matching(walk, TypeRelationId, TypeNameNspIndexId, &key);
}

static int
word_length(const char *text)
{
	int length = 0;

	while (isalnum((unsigned char) text[length]) || text[length] == '_' ||
		   IS_HIGHBIT_SET(text[length]) || (length > 0 && text[length] == '$'))
		length++;
	return length;
}

static void
follow_body(DefinitionWalk *walk, const char *body)
{
	add_whole_catalog(walk, OperatorRelationId);
	add_whole_catalog(walk, CastRelationId);

	/* Such a body can spell a name in ways that no word shows. */
	if (strstr(body, "\"\"") != NULL || strstr(body, "&\"") != NULL)
		add_whole_catalog(walk, ProcedureRelationId);
	while (*body != '\0')
	{
		int length = word_length(body);

		CHECK_FOR_INTERRUPTS();
		if (length > 0)
		{
			char *word = downcase_identifier(body, length, false, false);

			if (strcmp(word, "execute") == 0)
				add_whole_catalog(walk, ProcedureRelationId);
			add_named(walk, word);
		}
		else if (*body == '"')
			add_named(walk, pnstrdup(body + 1, strcspn(body + 1, "\"")));
		body += Max(length, 1);
	}
}

static void
follow_function(DefinitionWalk *walk, HeapTuple row)
{
	Oid language = ((Form_pg_proc) GETSTRUCT(row))->prolang;
	bool is_null;

	if (language != ClanguageId && language != INTERNALlanguageId &&
		heap_attisnull(row, Anum_pg_proc_prosqlbody, NULL))
		follow_body(walk, TextDatumGetCString(
							  SysCacheGetAttr(PROCOID, row, Anum_pg_proc_prosrc, &is_null)));
}

static void
follow_dependencies(DefinitionWalk *walk, const UsedDefinition *used)
{
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&keys[0], Anum_pg_depend_classid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(used->catalog));
	ScanKeyInit(&keys[1], Anum_pg_depend_objid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(used->oid));
	scan = systable_beginscan(catalog, DependDependerIndexId, true, NULL, 2, keys);
	while ((row = systable_getnext(scan)) != NULL)
	{
		Form_pg_depend dependency = (Form_pg_depend) GETSTRUCT(row);

		if (dependency->refclassid == ProcedureRelationId ||
			dependency->refclassid == OperatorRelationId ||
			dependency->refclassid == TypeRelationId)
			add(walk, dependency->refclassid, dependency->refobjid);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

static void
follow(DefinitionWalk *walk, const UsedDefinition *used)
{
	ScanKeyData key;

	if (used->oid < FirstNormalObjectId)
		return;
	follow_dependencies(walk, used);
	if (used->catalog == ProcedureRelationId)
		follow_function(walk, used->row);
	else if (used->catalog == TypeRelationId)
	{
		ScanKeyInit(&key, Anum_pg_constraint_contypid, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(used->oid));
		add_matching(walk, ConstraintRelationId, ConstraintTypidIndexId, &key);
	}
}

static bool
add_function(Oid function, void *walk)
{
	add(walk, ProcedureRelationId, function);
	return false;
}

static bool
add_from_expression(Node *node, void *walk)
{
	if (node == NULL)
		return false;
	check_functions_in_node(node, add_function, walk);
	if (IsA(node, CoerceToDomain))
		add(walk, TypeRelationId, ((CoerceToDomain *) node)->resulttype);
	return expression_tree_walker(node, add_from_expression, walk);
}

List *
used_definitions(List *expressions)
{
	DefinitionWalk walk = {0};

	add_from_expression((Node *) expressions, &walk);
	for (int i = 0; i < list_length(walk.found); i++)
		follow(&walk, list_nth(walk.found, i));
	return walk.found;
}
