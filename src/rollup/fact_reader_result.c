/* Brings what a worker's fact reader has gathered into the leader's. */
#include "postgres.h"

#include "rollup/fact_reader.h"

void
fact_reader_send_result(FactReader *reader, Spool *spool)
{
	fact_reader_end_scan(reader);
	spool_write(spool, &reader->rows, sizeof(reader->rows));
	unplaced_send(&reader->unplaced, spool);
	spool_write(spool, reader->buckets.totals, sizeof(reader->buckets.totals));
	if (reader->groups != NULL)
		key_list_send(&reader->groups->keys, spool);
	if (reader->routing != NULL)
		routing_send_result(reader->routing, spool);
	fold_send(reader->fold, spool);
	if (reader->sorter != NULL)
		sorter_send(reader->sorter, spool);
	if (reader->lone_values != NULL)
		sorter_send(reader->lone_values, spool);
}

void
fact_reader_merge_result(FactReader *reader, Spool *spool)
{
	const int32 *our_groups = NULL;
	const int32 *folds_groups;
	BucketTotal totals[BUCKETS];
	uint64 rows;

	spool_read(spool, &rows, sizeof(rows));
	reader->rows += rows;
	unplaced_receive(&reader->unplaced, spool);
	spool_read(spool, totals, sizeof(totals));
	for (int bucket = 0; bucket < BUCKETS; bucket++)
		bucket_total_add(&reader->buckets.totals[bucket], totals[bucket]);
	if (reader->groups != NULL)
	{
		KeyList groups = key_list_receive(reader->batch_groups.layout, spool);
		int32 *numbers = new_array(int32, groups.count);

		keymap_intern(reader->groups, &groups, numbers);
		our_groups = numbers;
	}
	if (reader->routing != NULL)
		our_groups = routing_merge_result(reader->routing, spool, our_groups);
	folds_groups = reader->plan.by_bucket ? NULL : our_groups;
	fold_receive(reader->fold, spool, folds_groups);
	if (reader->sorter != NULL)
		sorter_receive(reader->sorter, spool, reader->by_fact_id ? our_groups : folds_groups);
	if (reader->lone_values != NULL)
		sorter_receive(reader->lone_values, spool, NULL);
}
