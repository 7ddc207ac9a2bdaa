/* Reads Citus's catalog, which every role may do. */
#include "postgres.h"

#include "catalog/pg_namespace_d.h"
#include "utils/lsyscache.h"

#include "pg/citus.h"
#include "pg/query.h"

bool
citus_is_installed(void)
{
	return OidIsValid(get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE));
}

bool
is_citus_table(Oid relid)
{
	return citus_is_installed() &&
		   query_count(psprintf("SELECT FROM pg_catalog.pg_dist_partition "
								"WHERE logicalrelid::pg_catalog.oid OPERATOR(pg_catalog.=) '%u'",
								relid),
					   NULL) > 0;
}
