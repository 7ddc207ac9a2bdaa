/*
 * With its schema off the path, as in a restore, citext's "=" would silently be that of text. So an
 * expression is analyzed with its types' schemas added to the path, and written back qualified.
 *
 * The user did not choose to trust those schemas, and the expression may run as a stored object's
 * owner. So one is added only if all that it has under the expression's names belongs to a
 * superuser or to the current role. That is checked first, since even analysis can run a domain's
 * checks. No query is executed under the longer path.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "argument/deparse.h"
#include "argument/type_schema.h"
#include "pg/compat.h"
#include "pg/guc.h"

typedef struct SchemaSearch
{
	/* These are the expression's unqualified names, as String nodes. */
	List *operators;
	List *functions;
	List *types; /* and tables */
	List *columns;
	List *fields; /* the names after a dot that are no column's */

	List *types_seen;
	List *schemas; /* those to add to the path */
} SchemaSearch;

static List *
add_name(List *names, const List *name)
{
	return list_length(name) == 1 ? list_append_unique(names, linitial(name)) : names;
}

static void
add_operator(SchemaSearch *search, char *name)
{
	search->operators = list_append_unique(search->operators, makeString(name));
}

static void
add_fields(SchemaSearch *search, const List *fields)
{
	ListCell *cell;

	foreach (cell, fields)
		if (IsA(lfirst(cell), String))
			search->fields = list_append_unique(search->fields, lfirst(cell));
}

static bool
collect_names(Node *node, void *argument)
{
	static char *const of_between[] = {"<", "<=", ">", ">="};
	SchemaSearch *search = argument;

	if (node == NULL)
		return false;
	if (IsA(node, A_Expr) && ((A_Expr *) node)->kind >= AEXPR_BETWEEN)
		for (int i = 0; i < lengthof(of_between); i++)
			add_operator(search, of_between[i]);
	else if (IsA(node, A_Expr))
		search->operators = add_name(search->operators, ((A_Expr *) node)->name);
	else if (IsA(node, SubLink) && ((SubLink *) node)->operName != NIL)
		search->operators = add_name(search->operators, ((SubLink *) node)->operName);
	else if (IsA(node, SortBy))
		search->operators = add_name(search->operators, ((SortBy *) node)->useOp);
	else if (IsA(node, FuncCall))
		search->functions = add_name(search->functions, ((FuncCall *) node)->funcname);
	else if (IsA(node, TypeName))
		search->types = add_name(search->types, ((TypeName *) node)->names);
	else if (IsA(node, RangeVar) && ((RangeVar *) node)->schemaname == NULL)
		search->types = lappend(search->types, makeString(((RangeVar *) node)->relname));
	else if (IsA(node, ColumnRef))
	{
		search->columns = list_append_unique(search->columns, llast(((ColumnRef *) node)->fields));
		add_fields(search, list_copy_tail(((ColumnRef *) node)->fields, 1));
	}
	else if (IsA(node, A_Indirection))
		add_fields(search, ((A_Indirection *) node)->indirection);
	else if ((IsA(node, SubLink) && ((SubLink *) node)->testexpr != NULL) ||
			 (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg != NULL) || IsA(node, JoinExpr))
		add_operator(search, "=");
	return raw_expression_tree_walker(node, collect_names, search);
}

/* What a schema has under the expression's names. */
typedef struct Offer
{
	Oid schema;
	bool has_calls;
	const char *foreign_name; /* of an object that another role owns, or NULL */
	Oid foreign_owner;
} Offer;

static void
note_owner(Offer *offer, const char *name, Oid owner)
{
	if (owner == GetUserId() || superuser_arg(owner))
		return;
	offer->foreign_name = name;
	offer->foreign_owner = owner;
}

static void
note_calls(Offer *offer, const List *names, bool operators)
{
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = strVal(lfirst(cell));
		CatCList *named =
			SearchSysCacheList1(operators ? OPERNAMENSP : PROCNAMEARGSNSP, CStringGetDatum(name));

		for (int i = 0; i < named->n_members; i++)
		{
			const void *row = GETSTRUCT(&named->members[i]->tuple);
			const FormData_pg_operator *operator_row = row;
			const FormData_pg_proc *function_row = row;

			if (offer->schema !=
				(operators ? operator_row->oprnamespace : function_row->pronamespace))
				continue;
			note_owner(offer, name, operators ? operator_row->oprowner : function_row->proowner);
			offer->has_calls = true;
		}
		ReleaseSysCacheList(named);
	}
}

/* A type on the real path hides the schema's. Each table and view has a type of its own name. */
static void
note_types(Offer *offer, const List *names)
{
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = strVal(lfirst(cell));
		HeapTuple type = SearchSysCacheCopy2(TYPENAMENSP, CStringGetDatum(name),
											 ObjectIdGetDatum(offer->schema));

		if (type != NULL && !OidIsValid(TypenameGetTypid(name)))
			note_owner(offer, name, ((Form_pg_type) GETSTRUCT(type))->typowner);
	}
}

static Offer
offer_of(const SchemaSearch *search, Oid schema)
{
	Offer offer = {schema};

	note_calls(&offer, search->operators, true);
	note_calls(&offer, search->functions, false);
	if (!offer.has_calls)
		return offer;

	/* A function's name may be a cast, and a field's name a function. */
	note_types(&offer, list_concat_copy(search->types, search->functions));
	note_calls(&offer, search->fields, false);
	return offer;
}

static void
check_trusted(Offer offer)
{
	if (offer.foreign_name != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"\"%s\" may mean an object of role \"%s\" in schema \"%s\", which is not in search_path",
				offer.foreign_name, GetUserNameFromId(offer.foreign_owner, false),
				get_namespace_name(offer.schema)),
			errhint("Qualify each operator and function, as in OPERATOR(%s.=).",
					quote_identifier(get_namespace_name(offer.schema))));
}

/*
 * A base type, which only a superuser can make, must not go without its schema. Any role can make
 * the other kinds, and theirs is just left out if it cannot be used.
 */
static void
consider_schema(SchemaSearch *search, Oid type)
{
	Type definition = typeidType(type);
	Oid schema = ((Form_pg_type) GETSTRUCT(definition))->typnamespace;
	bool may_use;
	Offer offer;

	ReleaseSysCache(definition);
	if (list_member_oid(fetch_search_path(true), schema))
		return;
	offer = offer_of(search, schema);
	may_use = schema_aclcheck(schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
	if (!offer.has_calls ||
		(get_typtype(type) != TYPTYPE_BASE && (!may_use || offer.foreign_name != NULL)))
		return;

	check_trusted(offer);
	if (!may_use)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for schema %s, which has the operators of type %s",
					   get_namespace_name(schema), format_type_be(type)),
				errhint("Have its owner run: GRANT USAGE ON SCHEMA %s TO %s",
						quote_identifier(get_namespace_name(schema)),
						quote_identifier(GetUserNameFromId(GetUserId(), false))));
	search->schemas = list_append_unique_oid(search->schemas, schema);
}

static void
consider_type(SchemaSearch *search, Oid type)
{
	if (!OidIsValid(type) || list_member_oid(search->types_seen, type))
		return;
	search->types_seen = lappend_oid(search->types_seen, type);
	if (type_is_array(type))
		consider_type(search, get_element_type(type));
	else
		consider_schema(search, type);
	consider_type(search, getBaseType(type));
}

/* A value of a type comes from one of these nodes, wherever it then goes. */
static bool
consider_types(Node *node, void *search)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, consider_types, search, 0);
	if (IsA(node, Var) || IsA(node, Const) || IsA(node, Param) || IsA(node, FuncExpr) ||
		IsA(node, OpExpr) || IsA(node, Aggref) || IsA(node, FieldSelect) ||
		IsA(node, RelabelType) || IsA(node, CoerceViaIO) || IsA(node, ArrayCoerceExpr))
		consider_type(search, exprType(node));
	return expression_tree_walker(node, consider_types, search);
}

static bool
add_if_hidden(Oid function, void *hidden)
{
	if (!FunctionIsVisible(function))
		*(List **) hidden = lappend_oid(*(List **) hidden, function);
	return false;
}

static bool
collect_hidden(Node *node, void *hidden)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, collect_hidden, hidden, 0);
	if (!IsA(node, CoerceViaIO))
		check_functions_in_node(node, add_if_hidden, hidden);
	return expression_tree_walker(node, collect_hidden, hidden);
}

/* The functions that the query calls, by operators too, and that are off the path. */
static List *
hidden_functions(Query *query)
{
	List *hidden = NIL;

	collect_hidden((Node *) query->targetList, &hidden);
	return hidden;
}

static Query *
analyze_under(const Scope *scope, const char *sql, const List *schemas)
{
	GucScope settings = guc_scope_begin();
	Query *query;
	ListCell *cell;

	foreach (cell, schemas)
		guc_set("search_path",
				psprintf("%s%s%s", namespace_search_path, *namespace_search_path ? ", " : "",
						 quote_identifier(get_namespace_name(lfirst_oid(cell)))));
	query = query_analyze(psprintf("SELECT %s FROM %s", sql, scope->from), scope->inputs);
	guc_scope_end(settings);
	return query;
}

/* Each call that was found off the path must still be there, though it may now be there twice. */
static void
check_calls_kept(List *wanted, List *kept)
{
	ListCell *cell;

	foreach (cell, wanted)
	{
		if (!list_member_oid(kept, lfirst_oid(cell)))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("an operator that it implies is not in search_path"),
					errhint("Write the comparison out with =, or add schema %s to search_path.",
							quote_identifier(
								get_namespace_name(get_func_namespace(lfirst_oid(cell))))));
		kept = list_delete_oid(kept, lfirst_oid(cell));
	}
}

Query *
analyze_with_type_schemas(const Scope *scope, const char **sql)
{
	const List *statements = raw_parser(psprintf("SELECT %s", *sql), RAW_PARSE_DEFAULT);
	SchemaSearch search = {0};
	Query *query;
	List *hidden;
	int tried;
	ListCell *cell;

	collect_names(linitial_node(RawStmt, statements)->stmt, &search);
	if (search.operators == NIL && search.functions == NIL)
		return analyze_under(scope, *sql, NIL);

	foreach (cell, scope->column_names)
		search.fields = list_delete(search.fields, makeString(lfirst(cell)));

	/* Without the columns' schemas, the first analysis might find no operator at all. */
	foreach (cell, scope->column_names)
		if (list_member(search.columns, makeString(lfirst(cell))))
			consider_type(&search, list_nth_oid(scope->column_types, foreach_current_index(cell)));
	do
	{
		tried = list_length(search.schemas);
		query = analyze_under(scope, *sql, search.schemas);
		consider_types((Node *) query->targetList, &search);
	} while (list_length(search.schemas) > tried);
	if (search.schemas == NIL || list_length(query->targetList) != 1 || query->hasAggs ||
		query->hasWindowFuncs)
		return query;

	/* Another role may have made an object since the first look. */
	foreach (cell, search.schemas)
		check_trusted(offer_of(&search, lfirst_oid(cell)));
	hidden = hidden_functions(query);
	*sql = deparse_target(query, scope->alias);
	query = analyze_under(scope, *sql, NIL);
	check_calls_kept(hidden, hidden_functions(query));
	return query;
}
