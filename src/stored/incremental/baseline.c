/* The stored form of a baseline, which one version of the library may leave for another. */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "pg/compat.h"
#include "stored/incremental/baseline.h"

/*
 * Change this with the layout below, with what goes into the fingerprint, and with the meaning of
 * the rows in state tables. The full refresh that follows rewrites those rows.
 *
 * Formats count down from -1, because version 0.1.0 had a count in this place.
 */
#define BASELINE_FORMAT (-1)

/* The hashes follow this, and then the scales. Every format begins with the first two fields. */
typedef struct BaselineHeader
{
	int32 varlena_header;
	int32 format;
	int64 change_limit;
	uint64 unlogged_before;
	int32 hash_count;
	int32 scale_count;
} BaselineHeader;

static uint64
encoded_size(const BaselineHeader *header)
{
	return sizeof(BaselineHeader) + (uint64) header->hash_count * sizeof(uint64) +
		   (uint64) header->scale_count * sizeof(int32);
}

bytea *
baseline_encode(const Baseline *baseline)
{
	BaselineHeader header = {.format = BASELINE_FORMAT,
							 .change_limit = baseline->change_limit,
							 .unlogged_before = baseline->unlogged_before,
							 .hash_count = baseline->hash_count,
							 .scale_count = baseline->scale_count};
	StringInfoData data;

	initStringInfo(&data);
	appendBinaryStringInfo(&data, (char *) &header, sizeof(header));
	appendBinaryStringInfo(&data, (char *) baseline->hashes, header.hash_count * sizeof(uint64));
	appendBinaryStringInfo(&data, (char *) baseline->scales, header.scale_count * sizeof(int32));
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
	if (header->format != BASELINE_FORMAT || header->hash_count < 0 || header->scale_count < 0 ||
		VARSIZE(data) != encoded_size(header))
		return NULL;

	baseline = palloc(sizeof(Baseline));
	*baseline = (Baseline){.change_limit = header->change_limit,
						   .unlogged_before = header->unlogged_before,
						   .hash_count = header->hash_count,
						   .scale_count = header->scale_count};
	baseline->hashes = take_bytes(&position, header->hash_count * sizeof(uint64));
	baseline->scales = take_bytes(&position, header->scale_count * sizeof(int32));
	return baseline;
}
