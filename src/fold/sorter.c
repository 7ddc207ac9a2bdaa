/*
 * Divides rows into partitions by their hashes, until each is small enough for a hash table.
 *
 * Rows gather in a buffer. A full one is put in the order of its partitions and written to a file,
 * as one piece for each. A piece starts with the place of its partition's previous piece, so memory
 * holds only the place of the last. Each parallel worker writes such a file, and the leader reads a
 * partition from all of them.
 *
 * A partition that does not fit the buffer is divided again, by the next bits of the hash. No bits
 * part the rows of one key, or of keys that collide. So that pass also hands out the rows that have
 * the first row's key, which is most likely the one that made the partition large.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "port/pg_bitutils.h"
#include "storage/sharedfileset.h"
#include "utils/memutils.h"

#include "fold/sorter.h"
#include "pg/progress.h"

#define HASH_BITS 32
#define MAX_PARTITION_BITS 8
#define MAX_PARTITIONS (1 << MAX_PARTITION_BITS)

/* A small buffer has fewer partitions, so that a piece is still worth a read. */
#define MIN_PIECE_WORDS 256

/* Places in the buffer are 32 bits wide. */
#define MAX_BUFFER_WORDS ((Size) 1 << 27)

/* A hash table over more words than this would miss the processor's cache. */
#define CACHED_WORDS ((Size) 1 << 18)

#define RECENT_BITS 14
#define NO_PLACE PG_UINT32_MAX

typedef struct Buffer
{
	uint64 *words;
	Size count;
	Size capacity;
} Buffer;

typedef struct FilePiece
{
	int64 position; /* in the file */
	uint64 words;	/* of its rows; 0 if there is no such piece */
} FilePiece;

#define PIECE_WORDS (sizeof(FilePiece) / sizeof(uint64))

typedef struct Partition
{
	FilePiece last;
	uint64 words; /* of all its pieces */
} Partition;

typedef struct PartitionFile
{
	Spool *spool;
	int64 size;
	const int32 *groups; /* our number for each of the writer's, or NULL if they are the same */
	Partition partitions[MAX_PARTITIONS];
} PartitionFile;

/* Rows that have been divided by some bits of their hashes. */
typedef struct Division
{
	int shift;
	int bits;
	bool is_first;		/* its hashes are of the keys alone, since workers number groups apart */
	PartitionFile *own; /* NULL until this process has written to it */
	List *files;
	int next; /* partition to be read */
} Division;

typedef struct RecentRow
{
	uint32 hash;  /* of its key, group and first node */
	uint32 place; /* in the buffer, or NO_PLACE */
} RecentRow;

struct Sorter
{
	const KeyLayout *layout;
	bool by_group;
	MemoryContext context;
	Size limit; /* on the words of each buffer, but for one row that is larger */
	Buffer rows;
	Buffer spare;	   /* for the rows in another order, or for their hash table */
	RecentRow *recent; /* NULL until the rows have spilled */
	Division first;

	dsm_segment *segment; /* in a leader; the workers' files last as long as this does */
	FileSet *shared_files;

	const char *phase;
	RunHandler handler;
	void *argument;
	uint64 handed_out;
};

static int
partition_bits(const Sorter *sorter)
{
	return Min(MAX_PARTITION_BITS, pg_leftmost_one_pos64(sorter->limit / MIN_PIECE_WORDS));
}

Sorter *
sorter_create(const KeyLayout *layout, bool by_group)
{
	Sorter *sorter = palloc0(sizeof(Sorter));
	int bits;

	sorter->layout = layout;
	sorter->by_group = by_group;
	sorter->context = CurrentMemoryContext;
	sorter->limit = Min((Size) job_work_mem() * 1024 / 2 / sizeof(uint64), MAX_BUFFER_WORDS);
	sorter->limit = Max(sorter->limit, 2 * MIN_PIECE_WORDS);
	bits = partition_bits(sorter);
	sorter->first = (Division){HASH_BITS - bits, bits, true};
	reserve_array(sorter->rows.words, sorter->rows.capacity, 1);
	reserve_array(sorter->spare.words, sorter->spare.capacity, 1);
	return sorter;
}

/* Doubles a buffer, though not past the limit unless it must. */
static inline void
reserve_words(const Sorter *sorter, Buffer *buffer, Size needed)
{
	Size capacity;

	if (likely(needed <= buffer->capacity))
		return;
	capacity = Max(needed, Min(2 * buffer->capacity, sorter->limit));
	job_check_memory(sorter->context, (capacity - buffer->capacity) * sizeof(uint64));
	buffer->words = repalloc_huge(buffer->words, capacity * sizeof(uint64));
	buffer->capacity = capacity;
}

/*
 * Moves the rows to the spare buffer, in the order of their partitions, with room for a FilePiece
 * before each. A partition then ends where `ends` says.
 */
static void
scatter_rows(Sorter *sorter, int shift, int bits, Size *ends)
{
	const uint64 *end = sorter->rows.words + sorter->rows.count;
	uint32 mask = (1 << bits) - 1;
	Size total = 0;

	memset(ends, 0, sizeof(Size) << bits);
	for (const uint64 *record = sorter->rows.words; record < end;)
	{
		Size words = record_words(record);

		ends[record_hash(record) >> shift & mask] += words;
		record += words;
	}
	for (int i = 0; i <= mask; i++)
	{
		Size words = ends[i];

		ends[i] = total + PIECE_WORDS;
		total = ends[i] + words;
	}

	reserve_words(sorter, &sorter->spare, total);
	for (const uint64 *record = sorter->rows.words; record < end;)
	{
		Size *place = &ends[record_hash(record) >> shift & mask];
		Size words = record_words(record);

		CHECK_FOR_INTERRUPTS();
		copy_words(sorter->spare.words + *place, record, words);
		*place += words;
		record += words;
	}
	sorter->rows.count = 0;
}

static PartitionFile *
add_file(Division *division, Spool *spool)
{
	PartitionFile *file = palloc0(sizeof(PartitionFile));

	file->spool = spool;
	division->files = lappend(division->files, file);
	return file;
}

/* No two workers have the same, even those of different Gather nodes. */
static char *
worker_file_name(void)
{
	return psprintf("%d." INT64_FORMAT, MyProcPid, MyStartTimestamp);
}

static void
spill_rows(Sorter *sorter, Division *division)
{
	Size ends[MAX_PARTITIONS];
	PartitionFile *file;
	Size start = 0;

	if (sorter->rows.count == 0)
		return;
	if (division->own == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(sorter->context);

		division->own =
			add_file(division, sorter->shared_files != NULL && sorter->segment == NULL
								   ? spool_create(sorter->shared_files, worker_file_name())
								   : spool_create_private());
		MemoryContextSwitchTo(caller);
	}
	file = division->own;

	scatter_rows(sorter, division->shift, division->bits, ends);
	for (int i = 0; i < 1 << division->bits; start = ends[i++])
	{
		Partition *partition = &file->partitions[i];
		Size words = ends[i] - start - PIECE_WORDS;

		*(FilePiece *) (sorter->spare.words + start) = partition->last;
		if (words > 0)
			partition->last = (FilePiece){file->size + start * sizeof(uint64), words};
		partition->words += words;
	}
	spool_write(file->spool, sorter->spare.words, start * sizeof(uint64));
	file->size += start * sizeof(uint64);
}

static pg_noinline void
make_room(Sorter *sorter, Size words)
{
	if (words > MaxAllocSize / sizeof(uint64))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a fact is too large to be sorted"),
				errhint("Use a shorter value or fact_id."));
	if (sorter->rows.count + words > sorter->limit)
	{
		spill_rows(sorter, &sorter->first);
		if (sorter->recent == NULL)
			sorter->recent = MemoryContextAlloc(sorter->context, sizeof(RecentRow) << RECENT_BITS);
		memset(sorter->recent, 0xFF, sizeof(RecentRow) << RECENT_BITS);
	}
	reserve_words(sorter, &sorter->rows, sorter->rows.count + words);
}

/* Where there are few nodes and keys, this keeps most rows from the disk. */
static inline bool
repeats_recent_row(Sorter *sorter, const KeyedRow *row, uint32 hash, const uint64 *record,
				   Size words)
{
	uint32 node = row->node_count > 0 ? row->nodes[0] : 0;
	uint32 mixed = hash_finish(hash_step((uint64) row->group << 32 | node, (uint64) hash << 16));
	RecentRow *recent = &sorter->recent[mixed >> (HASH_BITS - RECENT_BITS)];

	if (recent->hash == mixed && recent->place != NO_PLACE &&
		memcmp(sorter->rows.words + recent->place, record, words * sizeof(uint64)) == 0)
		return true;
	*recent = (RecentRow){mixed, sorter->rows.count};
	return false;
}

void
sorter_add(Sorter *sorter, const KeyedRow *row)
{
	Size words = row_words(row);
	uint32 hash = key_hash(sorter->layout, row->key);
	uint64 *record;

	if (unlikely(sorter->rows.count + words > Min(sorter->rows.capacity, sorter->limit)))
		make_room(sorter, words);
	record = sorter->rows.words + sorter->rows.count;
	record_write(record, row, hash);
	if (sorter->recent == NULL || !repeats_recent_row(sorter, row, hash, record, words))
		sorter->rows.count += words;
}

void
sorter_send_setup(Sorter *sorter, Spool *spool)
{
	if (sorter->segment == NULL)
	{
		SharedFileSet *files;

		sorter->segment = dsm_create(sizeof(SharedFileSet), 0);
		files = dsm_segment_address(sorter->segment);
		SharedFileSetInit(files, sorter->segment);
		sorter->shared_files = &files->fs;
	}
	spool_write(spool, sorter->shared_files, sizeof(FileSet));
	spool_write(spool, &sorter->first.bits, sizeof(int));
}

/* The worker need not attach to the segment, because its leader outlasts it even after an error. */
void
sorter_receive_setup(Sorter *sorter, Spool *spool)
{
	sorter->shared_files = palloc(sizeof(FileSet));
	spool_read(spool, sorter->shared_files, sizeof(FileSet));
	spool_read(spool, &sorter->first.bits, sizeof(int));
	sorter->first.shift = HASH_BITS - sorter->first.bits;
}

void
sorter_send(Sorter *sorter, Spool *spool)
{
	PartitionFile *file;

	spill_rows(sorter, &sorter->first);
	file = sorter->first.own;
	spool_write_string(spool, file ? worker_file_name() : NULL);
	if (file == NULL)
		return;
	spool_write(spool, file->partitions, sizeof(file->partitions));
	spool_close(file->spool);
}

void
sorter_receive(Sorter *sorter, Spool *spool, const int32 *groups)
{
	const char *name = spool_read_array(spool, NULL, sizeof(char));
	PartitionFile *file;

	if (name == NULL)
		return;
	file = add_file(&sorter->first, spool_open(sorter->shared_files, name));
	file->groups = groups;
	spool_read(spool, file->partitions, sizeof(file->partitions));
}

/* Gives the last rows of the buffer our group numbers, and hashes that depend on those. */
static void
rehash_rows(Sorter *sorter, Size from, const int32 *groups)
{
	const uint64 *end = sorter->rows.words + sorter->rows.count;

	for (uint64 *words = sorter->rows.words + from; words < end; words += record_words(words))
	{
		Record *record = (Record *) words;

		if (groups != NULL)
			record->group = groups[record->group];
		record->hash = hash_finish(
			hash_step(record->hash, sorter->by_group ? (uint64) record->group << 32 : 0));
	}
}

static inline bool
have_same_key(const Sorter *sorter, const uint64 *a, const uint64 *b)
{
	return record_hash(a) == record_hash(b) &&
		   (!sorter->by_group || ((const Record *) a)->group == ((const Record *) b)->group) &&
		   key_equal(sorter->layout, record_row(a).key, record_row(b).key.words);
}

static inline void
hand_out(Sorter *sorter, const uint64 *record, bool is_only)
{
	KeyedRow row = record_row(record);

	progress_step(sorter->phase, sorter->handed_out++);
	sorter->handler(&row, is_only, sorter->argument);
}

/* Chains the rows of each key by a hash table in the spare buffer, and hands out the chains. */
static void
hand_out_by_table(Sorter *sorter, const uint64 *rows, Size words)
{
	Size most = words / MIN_RECORD_WORDS + 1;
	Size slots = 4 * most;
	Size keys = 0;
	uint32 *last;  /* by slot, the place of a key's last row */
	uint32 *next;  /* by a row's place over MIN_RECORD_WORDS, the place of its key's next row */
	uint32 *first; /* by key */

	reserve_words(sorter, &sorter->spare, 3 * most);
	last = (uint32 *) sorter->spare.words;
	next = last + slots;
	first = next + most;
	memset(last, 0xFF, (slots + most) * sizeof(uint32));

	for (Size place = 0; place < words; place += record_words(rows + place))
	{
		/* The rows here share the high bits of their hashes, so the low ones are spread. */
		Size slot = (uint64) (record_hash(rows + place) * 0x9E3779B1U) * slots >> HASH_BITS;

		CHECK_FOR_INTERRUPTS();
		while (last[slot] != NO_PLACE && !have_same_key(sorter, rows + place, rows + last[slot]))
			slot = slot + 1 == slots ? 0 : slot + 1;
		if (last[slot] == NO_PLACE)
			first[keys++] = place;
		else
			next[last[slot] / MIN_RECORD_WORDS] = place;
		last[slot] = place;
	}

	for (Size key = 0; key < keys; key++)
	{
		bool is_only = next[first[key] / MIN_RECORD_WORDS] == NO_PLACE;

		for (uint32 place = first[key]; place != NO_PLACE; place = next[place / MIN_RECORD_WORDS])
			hand_out(sorter, rows + place, is_only);
		if (!is_only)
			sorter->handler(NULL, false, sorter->argument);
	}
}

/* Empties the buffer, which must have all the rows of its keys. */
static void
hand_out_buffer(Sorter *sorter)
{
	Size ends[MAX_PARTITIONS];
	Buffer scattered;

	if (sorter->rows.count <= CACHED_WORDS)
		hand_out_by_table(sorter, sorter->rows.words, sorter->rows.count);
	else
	{
		scatter_rows(sorter, 0, MAX_PARTITION_BITS, ends);
		scattered = sorter->spare;
		sorter->spare = sorter->rows;
		sorter->rows = scattered;
		for (Size i = 0, start = PIECE_WORDS; i < MAX_PARTITIONS; start = ends[i++] + PIECE_WORDS)
			hand_out_by_table(sorter, scattered.words + start, ends[i] - start);
	}
	sorter->rows.count = 0;
}

/* Appends the piece's rows to the buffer, and moves on to the previous piece. */
static void
read_piece(Sorter *sorter, const Division *division, const PartitionFile *file, FilePiece *piece)
{
	Size from = sorter->rows.count;
	uint64 *start;

	reserve_words(sorter, &sorter->rows, from + PIECE_WORDS + piece->words);
	start = sorter->rows.words + from;
	spool_seek(file->spool, piece->position);
	spool_read(file->spool, start, (PIECE_WORDS + piece->words) * sizeof(uint64));
	sorter->rows.count += piece->words;
	*piece = *(FilePiece *) start;
	memmove(start, start + PIECE_WORDS, (sorter->rows.count - from) * sizeof(uint64));
	if (division->is_first)
		rehash_rows(sorter, from, file->groups);
}

/* Of the last rows of the buffer, hands out and removes those that have the model's key. */
static void
hand_out_matches(Sorter *sorter, Size from, const uint64 *model)
{
	const uint64 *end = sorter->rows.words + sorter->rows.count;

	sorter->rows.count = from;
	for (const uint64 *record = sorter->rows.words + from; record < end;)
	{
		Size words = record_words(record);

		if (have_same_key(sorter, record, model))
			hand_out(sorter, record, false);
		else
		{
			memmove(sorter->rows.words + sorter->rows.count, record, words * sizeof(uint64));
			sorter->rows.count += words;
		}
		record += words;
	}
}

/* Hands out the rows of one key in the partition, and divides the others again. */
static Division *
divide_partition(Sorter *sorter, const Division *division, int partition)
{
	Division *rest = palloc0(sizeof(Division));
	int unused_bits = division->is_first ? HASH_BITS : division->shift;
	uint64 *model = NULL;
	ListCell *cell;

	rest->bits = Min(partition_bits(sorter), unused_bits);
	rest->shift = unused_bits - rest->bits;
	foreach (cell, division->files)
	{
		const PartitionFile *file = lfirst(cell);

		for (FilePiece piece = file->partitions[partition].last; piece.words > 0;)
		{
			Size from;

			if (sorter->rows.count + PIECE_WORDS + piece.words > sorter->limit)
				spill_rows(sorter, rest);
			from = sorter->rows.count;
			read_piece(sorter, division, file, &piece);
			if (model == NULL)
			{
				model = new_array(uint64, record_words(sorter->rows.words));
				copy_words(model, sorter->rows.words, record_words(sorter->rows.words));
			}
			hand_out_matches(sorter, from, model);
		}
	}
	sorter->handler(NULL, false, sorter->argument);
	pfree(model);

	if (rest->own == NULL)
		hand_out_buffer(sorter);
	else
		spill_rows(sorter, rest);
	return rest;
}

/* Returns the division of those rows that are still to be handed out, or NULL. */
static Division *
hand_out_partition(Sorter *sorter, const Division *division, int partition)
{
	uint64 words = 0;
	ListCell *cell;

	foreach (cell, division->files)
		words += ((PartitionFile *) lfirst(cell))->partitions[partition].words;
	if (words + PIECE_WORDS > sorter->limit)
		return divide_partition(sorter, division, partition);

	foreach (cell, division->files)
	{
		const PartitionFile *file = lfirst(cell);

		for (FilePiece piece = file->partitions[partition].last; piece.words > 0;)
			read_piece(sorter, division, file, &piece);
	}
	hand_out_buffer(sorter);
	return NULL;
}

static void
end_division(Division *division)
{
	ListCell *cell;

	foreach (cell, division->files)
		spool_close(((PartitionFile *) lfirst(cell))->spool);
	list_free_deep(division->files);
	if (!division->is_first)
		pfree(division);
}

/* A division ends before the rest of its last partition is read, so collisions pile up no files. */
static void
hand_out_files(Sorter *sorter)
{
	List *stack = list_make1(&sorter->first);

	while (stack != NIL)
	{
		Division *division = llast(stack);
		Division *rest = hand_out_partition(sorter, division, division->next++);

		if (division->next == 1 << division->bits || division->files == NIL)
		{
			stack = list_delete_last(stack);
			end_division(division);
		}
		if (rest != NULL)
			stack = lappend(stack, rest);
	}
}

void
sorter_drain(Sorter *sorter, const char *phase, RunHandler handler, void *argument)
{
	sorter->phase = phase;
	sorter->handler = handler;
	sorter->argument = argument;
	if (sorter->first.files == NIL)
	{
		rehash_rows(sorter, 0, NULL);
		hand_out_buffer(sorter);
	}
	else
	{
		spill_rows(sorter, &sorter->first);
		hand_out_files(sorter);
	}

	if (sorter->segment != NULL)
		dsm_detach(sorter->segment);
	if (sorter->recent != NULL)
		pfree(sorter->recent);
	pfree(sorter->rows.words);
	pfree(sorter->spare.words);
}
