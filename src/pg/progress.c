/* Sends the progress notices, at most one in each hierroll.progress_interval. */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "utils/timestamp.h"

#include "pg/progress.h"
#include "pg/settings.h"

static TimestampTz last_notice = 0;

void
progress_report(const char *phase, uint64 rows)
{
	TimestampTz now;

	if (hierroll_progress_interval == 0 || IsParallelWorker())
		return;

	now = GetCurrentTimestamp();
	if (!TimestampDifferenceExceeds(Max(last_notice, GetCurrentStatementStartTimestamp()), now,
									hierroll_progress_interval))
		return;

	last_notice = now;
	ereport(NOTICE, errmsg("hierroll: %s, " UINT64_FORMAT " rows so far", phase, rows),
			errhidecontext(true));
}
