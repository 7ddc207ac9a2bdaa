/* What cppcheck must know of PostgreSQL's macros to parse the sources without its headers. */
#define PG_FUNCTION_ARGS FunctionCallInfo fcinfo
#define PG_FUNCTION_INFO_V1(name) extern int no_such_variable
#define PG_MODULE_MAGIC extern int no_such_variable
#define PGDLLEXPORT
#define PG_VERSION_NUM 150000
#define HAVE_INT128 1
#define USE_FLOAT8_BYVAL 1
#define FLEXIBLE_ARRAY_MEMBER
#define INT64_FORMAT "%ld"
#define UINT64_FORMAT "%lu"
#define pg_attribute_printf(format, first)
#define pg_attribute_always_inline inline
#define pg_noinline
#define foreach(cell, list) for (cell = list_head(list); cell; cell = lnext(list, cell))
#define for_each_from(cell, list, n) foreach (cell, list)
#define forboth(a, first, b, second) for (a = list_head(first), b = list_head(second); a; a++, b++)
#define PG_TRY() if (try_block())
#define PG_CATCH() else
#define PG_FINALLY()
#define PG_END_TRY()
#define ereport(level, ...) ((level) == ERROR ? abort() : report(__VA_ARGS__))
#define elog(level, ...) ((level) == ERROR ? abort() : report(__VA_ARGS__))
