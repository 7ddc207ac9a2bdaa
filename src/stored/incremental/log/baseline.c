/* The stored form of a baseline, which one version of the library may leave for another. */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/stringinfo.h"

#include "pg/compat.h"
#include "stored/incremental/log/baseline.h"

/*
 * Change this with the layout below, with what goes into the fingerprint, and with the meaning of
 * the rows in state tables. The full refresh that follows rewrites those rows.
 *
 * Formats count down from -1, because version 0.1.0 had a count in this place.
 */
#define BASELINE_FORMAT (-2)

/* The hashes, the keys and the scales follow. Every format begins with the first two fields. */
typedef struct BaselineHeader
{
	int32 varlena_header;
	int32 format;
	int64 change_limit;
	uint64 unlogged_before;
	Oid unlogged_table;
	int32 follows_all;
	int32 hash_count;
	int32 measure_count;
} BaselineHeader;

uint64
baseline_measure_key(const char *type)
{
	return hash_bytes_extended((const unsigned char *) type, strlen(type), 0);
}

int
baseline_find_measure(const Baseline *baseline, const char *type)
{
	uint64 key = baseline_measure_key(type);

	for (int place = 0; place < baseline->measure_count; place++)
		if (baseline->keys[place] == key)
			return place;
	return -1;
}

static int
compare_hashes(const void *a, const void *b)
{
	return (*(const uint64 *) a > *(const uint64 *) b) -
		   (*(const uint64 *) a < *(const uint64 *) b);
}

void
baseline_sort_hashes(Baseline *baseline)
{
	qsort(baseline->hashes, baseline->hash_count, sizeof(uint64), compare_hashes);
}

bool
baseline_has_hash(const Baseline *baseline, uint64 hash)
{
	return bsearch(&hash, baseline->hashes, baseline->hash_count, sizeof(uint64), compare_hashes) !=
		   NULL;
}

static uint64
encoded_size(const BaselineHeader *header)
{
	return sizeof(BaselineHeader) + (uint64) header->hash_count * sizeof(uint64) +
		   (uint64) header->measure_count * (sizeof(uint64) + sizeof(int32));
}

bytea *
baseline_encode(const Baseline *baseline)
{
	BaselineHeader header = {.format = BASELINE_FORMAT,
							 .change_limit = baseline->change_limit,
							 .unlogged_before = baseline->unlogged.before,
							 .unlogged_table = baseline->unlogged.table,
							 .follows_all = baseline->follows_all,
							 .hash_count = baseline->hash_count,
							 .measure_count = baseline->measure_count};
	StringInfoData data;

	initStringInfo(&data);
	appendBinaryStringInfo(&data, (char *) &header, sizeof(header));
	appendBinaryStringInfo(&data, (char *) baseline->hashes, header.hash_count * sizeof(uint64));
	appendBinaryStringInfo(&data, (char *) baseline->keys, header.measure_count * sizeof(uint64));
	appendBinaryStringInfo(&data, (char *) baseline->scales, header.measure_count * sizeof(int32));
	Assert(data.len == encoded_size(&header));
	SET_VARSIZE(data.data, data.len);
	return (bytea *) data.data;
}

static void *
take_bytes(const char **position, Size size)
{
	void *copy = memcpy(palloc(size), *position, size);

	*position += size;
	return copy;
}

Baseline *
baseline_decode(const bytea *data)
{
	const char *position = (const char *) data;
	const BaselineHeader *header;
	Baseline *baseline;

	Assert(data == NULL || !VARATT_IS_EXTENDED(data));
	if (data == NULL || VARSIZE(data) < sizeof(BaselineHeader))
		return NULL;
	header = take_bytes(&position, sizeof(BaselineHeader));
	if (header->format != BASELINE_FORMAT || header->hash_count < 0 || header->measure_count < 0 ||
		VARSIZE(data) != encoded_size(header))
		return NULL;

	baseline = palloc(sizeof(Baseline));
	*baseline = (Baseline){.change_limit = header->change_limit,
						   .unlogged = {header->unlogged_before, header->unlogged_table},
						   .follows_all = header->follows_all,
						   .hash_count = header->hash_count,
						   .measure_count = header->measure_count};
	baseline->hashes = take_bytes(&position, header->hash_count * sizeof(uint64));
	baseline->keys = take_bytes(&position, header->measure_count * sizeof(uint64));
	baseline->scales = take_bytes(&position, header->measure_count * sizeof(int32));
	return baseline;
}
