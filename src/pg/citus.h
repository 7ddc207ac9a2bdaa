/* Recognises the tables that Citus manages, whose rows may lie and be written on other servers. */
#ifndef HIERROLL_PG_CITUS_H
#define HIERROLL_PG_CITUS_H

extern bool citus_is_installed(void);

/* Whether pg_dist_partition lists it: a distributed table, a reference table, or a local one. */
extern bool is_citus_table(Oid relid);

#endif
