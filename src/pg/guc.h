/* Changes settings for a stretch of code. An error undoes the changes by itself. */
#ifndef HIERROLL_PG_GUC_H
#define HIERROLL_PG_GUC_H

typedef struct GucScope
{
	int level;
} GucScope;

extern GucScope guc_scope_begin(void);
extern void guc_scope_end(GucScope scope);

/* These three last until the innermost scope ends. A role_switch begins one too. */
extern void guc_set(const char *name, const char *value);

/* Has plans fetch rows one by one, where there is an index, rather than scan their tables. */
extern void prefer_index_lookups(void);

/* Has plans join in linear time, however wrong the estimates for rows without statistics are. */
extern void prefer_hash_joins(void);

#endif
