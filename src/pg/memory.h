/*
 * Memory under hierroll.max_memory.
 *
 * A job is a memory context. All that is allocated in it or below it counts against the limit,
 * which is checked by the functions here; they also allow arrays of over 1 GB.
 */
#ifndef HIERROLL_PG_MEMORY_H
#define HIERROLL_PG_MEMORY_H

extern MemoryContext job_context_create(MemoryContext parent);

/* Raises an error if the job around the context cannot take that many more bytes. */
extern void job_check_memory(MemoryContext context, Size more);

/* For a loop that makes small allocations in the current context. */
static inline void
job_check_memory_often(Size iteration)
{
	if (iteration % 256 == 0)
		job_check_memory(CurrentMemoryContext, 0);
}

/* work_mem in kB, held low enough that a sort spills before the job meets its limit. */
extern int job_work_mem(void);

/* These allocate in the current context. */
extern void *array_alloc(Size count, Size element_size);
extern void *array_alloc_zero(Size count, Size element_size);

#define new_array(type, count) ((type *) array_alloc(count, sizeof(type)))
#define new_zeroed_array(type, count) ((type *) array_alloc_zero(count, sizeof(type)))

/* Doubles an array, which may be NULL, until it holds `needed` elements. */
#define reserve_array(array, capacity, needed)                                                     \
	do                                                                                             \
	{                                                                                              \
		if (unlikely((Size) (needed) > (capacity)))                                                \
			(array) = array_grow(array, &(capacity), needed, sizeof(*(array)));                    \
	} while (0)

extern void *array_grow(void *array, Size *capacity, Size needed, Size element_size);

/* The empty statement stops GCC from dropping calls of a function that does nothing else. */
static inline void
prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

#endif
