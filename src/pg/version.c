/* Compares the library's version, which the Makefile defines, with the extension's. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "pg/compat.h"
#include "pg/version.h"

static const char *const earlier_releases[] = {"0.1.0"};

/* Without the extension, as when a function is declared by hand, nothing can be out of date. */
static const char *
installed_version(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	const char *version = HIERROLL_VERSION;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	bool isnull;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("hierroll"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	row = systable_getnext(scan);
	if (row != NULL)
		version = TextDatumGetCString(
			heap_getattr(row, Anum_pg_extension_extversion, RelationGetDescr(extensions), &isnull));
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return version;
}

static bool
is_earlier_release(const char *version)
{
	for (int i = 0; i < lengthof(earlier_releases); i++)
		if (strcmp(version, earlier_releases[i]) == 0)
			return true;
	return false;
}

static NORETURN void
raise_other_version(const char *version)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("extension \"hierroll\" is at version %s, but its library is at %s", version,
				   HIERROLL_VERSION),
			is_earlier_release(version)
				? errhint("Have a superuser run ALTER EXTENSION hierroll UPDATE in this database.")
				: errhint("Connect again, to load the library that is installed now."));
}

bool
extension_is_current(void)
{
	return strcmp(installed_version(), HIERROLL_VERSION) == 0;
}

void
require_current_version(void)
{
	if (!extension_is_current())
		raise_other_version(installed_version());
}

void
require_known_version(void)
{
	const char *version = installed_version();

	if (strcmp(version, HIERROLL_VERSION) != 0 && !is_earlier_release(version))
		raise_other_version(version);
}
