/* The differences between PostgreSQL 15 and 18. No other file tests the version. */
#ifndef HIERROLL_PG_COMPAT_H
#define HIERROLL_PG_COMPAT_H

#include "catalog/pg_class.h"
#include "catalog/pg_namespace.h"
#include "fmgr.h"
#include "utils/acl.h"
#include "utils/regproc.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "hierroll needs PostgreSQL 15, 16, 17 or 18"
#endif

#if !defined(HAVE_INT128) || !defined(USE_FLOAT8_BYVAL)
#error "hierroll needs a 64-bit platform"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define owns_relation(relid, role) object_ownercheck(RelationRelationId, relid, role)
#define schema_aclcheck(schema, role, mode) object_aclcheck(NamespaceRelationId, schema, role, mode)
#define database_aclcheck(database, role, mode)                                                    \
	object_aclcheck(DatabaseRelationId, database, role, mode)
#define parse_qualified_name(name) stringToQualifiedNameList(name, NULL)
#define next_sorted_datum(sort, value, isnull)                                                     \
	tuplesort_getdatum(sort, true, true, value, isnull, NULL)
#else
#define owns_relation(relid, role) pg_class_ownercheck(relid, role)
#define schema_aclcheck(schema, role, mode) pg_namespace_aclcheck(schema, role, mode)
#define database_aclcheck(database, role, mode) pg_database_aclcheck(database, role, mode)
#define parse_qualified_name(name) stringToQualifiedNameList(name)
#define next_sorted_datum(sort, value, isnull) tuplesort_getdatum(sort, true, value, isnull, NULL)
#endif

/* What a callback of the JSON parser returns, and how the parser starts. */
#if PG_VERSION_NUM >= 160000
#define JsonActionResult JsonParseErrorType
#define JSON_ACTION_DONE JSON_SUCCESS
#else
#define JsonActionResult void
#define JSON_ACTION_DONE
#endif
#if PG_VERSION_NUM >= 170000
#define json_lexer(text, length)                                                                   \
	makeJsonLexContextCstringLen(NULL, text, length, GetDatabaseEncoding(), true)
#else
#define json_lexer(text, length)                                                                   \
	makeJsonLexContextCstringLen(text, length, GetDatabaseEncoding(), true)
#endif

/* Enters a new row in all the ready indexes that ExecOpenIndices has opened. */
#if PG_VERSION_NUM >= 160000
#define insert_index_entries(target, row, estate)                                                  \
	ExecInsertIndexTuples(target, row, estate, false, false, NULL, NIL, false)
#else
#define insert_index_entries(target, row, estate)                                                  \
	ExecInsertIndexTuples(target, row, estate, false, false, NULL, NIL)
#endif

/* Which indexes need an entry after table_tuple_update. Until 16, a HOT update concerns none. */
#if PG_VERSION_NUM >= 160000
#define UpdatedIndexes TU_UpdateIndexes
#define UPDATED_NO_INDEX TU_None
#define UPDATED_ALL_INDEXES TU_All
#define index_summarizes(info) ((info)->ii_Summarizing)
#else
#define UpdatedIndexes bool
#define UPDATED_NO_INDEX false
#define UPDATED_ALL_INDEXES true
#define index_summarizes(info) false
#endif

/* Returns InvalidOid unless the table has a valid primary key. */
#if PG_VERSION_NUM >= 180000
#define primary_key_index(table) RelationGetPrimaryKeyIndex(table, false)
#else
#define primary_key_index(table) RelationGetPrimaryKeyIndex(table)
#endif

/*
 * The role whose user mapping a ForeignScan uses, if not the current one; and how a plan for one
 * table is freed from the check of its rights.
 */
#if PG_VERSION_NUM >= 160000
#define foreign_scan_user(scan, entry) ((scan)->checkAsUser)
#define plan_require_no_rights(plan, entry) ((plan)->permInfos = NIL, (entry)->perminfoindex = 0)
#else
#define foreign_scan_user(scan, entry) ((entry)->checkAsUser)
#define plan_require_no_rights(plan, entry) ((entry)->requiredPerms = 0)
#endif

#if PG_VERSION_NUM >= 180000
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

/* The counter behind seq_tup_read. */
#if PG_VERSION_NUM >= 160000
#define tuples_returned(table) ((table)->pgstat_info->counts.tuples_returned)
#else
#define tuples_returned(table) ((table)->pgstat_info->t_counts.t_tuples_returned)
#endif

/* Goes before a declaration. */
#define NORETURN __attribute__((noreturn))

/* PG_FUNCTION_INFO_V1 exports the function itself only from version 16. */
#define SQL_FUNCTION(name)                                                                         \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#endif
