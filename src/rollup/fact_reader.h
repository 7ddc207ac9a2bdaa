/* Takes the rows of a fact query, and feeds one measure's fold. */
#ifndef HIERROLL_ROLLUP_FACT_READER_H
#define HIERROLL_ROLLUP_FACT_READER_H

#include "fold/fold.h"
#include "fold/sorter.h"
#include "hierarchy/hierarchy.h"
#include "pg/bulk_query.h"
#include "rollup/routing.h"

/* Where a measure's columns start in the query's rows, or NO_COLUMN. */
typedef struct FactColumns
{
	int filter;
	int links;
	int groups;
	int value;
	int fact_id;
	RoutingColumns routing;
	int counts; /* in rows that are groups of facts: the values that are not NULL, then all rows */

	/* Readers with the same number, if it is not 0, find the same nodes for the same rows. */
	int link_set;
} FactColumns;

/* Says how to read the rows. It holds no pointers, because a parallel worker gets a copy. */
typedef struct FactPlan
{
	FactColumns columns;
	Aggregate aggregate;
	int scale;
	int16 integer_length; /* of a value that is an integer; 0 for a numeric */
	bool has_amount;
	bool weighted;
	Oid time_type;	/* of a value that is a date or a timestamp */
	Oid float_type; /* of a value that is a float */
	bool by_bucket;
	bool is_routed;
} FactPlan;

typedef struct FactReader
{
	FactPlan plan;
	bool is_plain; /* a row has links and a number, and nothing else */
	Linker *linker;

	/* A follower uses its lead's linker, and its batches begin and end with the lead's. */
	struct FactReader *lead; /* NULL unless it is a follower */
	List *followers;
	bool has_leads_amounts;

	Routing *routing; /* NULL unless the facts have times or counterparties */
	Fold *fold;
	KeyMap *groups; /* NULL without group_by */
	uint64 rows;
	UnplacedCounter unplaced; /* its placed_rows lacks `rows` until the reader is finished */
	BucketCounter buckets;
	int64 batches;

	int count;
	Fact batch[FACT_BATCH];
	int64 *batch_sizes; /* where rows are groups of facts, how many each stands for; else NULL */
	KeyList batch_groups;
	KeyList batch_values; /* for fact_id and count_distinct; these lists leave out NULLs */
	KeyList batch_ids;
	KeyList snapshot_id; /* a fact_id and then its snapshot, where there are both */
	bool has_id[FACT_BATCH];
	MemoryContext batch_context; /* for wide amounts */
	Datum rare_time; /* the last that was infinite, and its amount, while that context has it */
	Amount rare_amount;
	Sorter *sorter; /* takes the rows first: by_fact_id, or the fold's; NULL if there is neither */
	Sorter *by_fact_id;
	Sorter *lone_values; /* the fold's, if rows that lack a fact_id may go straight there */
	Datum (*recode_merged)(Datum value); /* as in MeasureSpec; only the leader merges */
	int32 merged_nodes[FACT_BATCH];
	NodeSet packed_link;
} FactReader;

/* What a scan selects for the value, or NULL. The reader makes a float a numeric by itself. */
extern SqlExpr *scanned_value(const Measure *measure);

extern FactReader *fact_reader_create(const Hierarchy *hierarchy, const Measure *measure,
									  FactColumns columns);

/* Has the unused readers of one scan share the work that they would each repeat. */
extern void fact_readers_join(const List *readers);

/* These run in the context that made the readers. The first is a BatchHandler for their list. */
extern void fact_readers_take(void *readers, const RowBatch *rows);
extern void read_facts(const BulkQuery *query, const List *types, List *readers);
extern void fact_reader_end_scan(FactReader *reader);

/* `weights` is by edge of the current forest. `range` is for a measure with periods. */
extern void fact_reader_finish(FactReader *reader, const Datum *weights, PeriodRange range);

static inline int32
fact_reader_series_count(const FactReader *reader)
{
	return reader->groups ? reader->groups->keys.count : 1;
}

/* The first two copy an unused reader to a worker. The others bring the worker's result back. */
extern void fact_reader_send(const FactReader *reader, Spool *spool, List **known_indexes);
extern FactReader *fact_reader_receive(const Forest *forest, Spool *spool, List **known_indexes);
extern void fact_reader_send_result(FactReader *reader, Spool *spool);
extern void fact_reader_merge_result(FactReader *reader, Spool *spool);

#endif
