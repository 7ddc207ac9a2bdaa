/* Keeps a job's memory under hierroll.max_memory. */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/shmem.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "pg/memory.h"
#include "pg/settings.h"

#define HUGE_PAGE_SIZE ((Size) 2 * 1024 * 1024)

/* A job is recognised by the address of its name. */
static const char job_name[] = "hierroll job";

MemoryContext
job_context_create(MemoryContext parent)
{
	return AllocSetContextCreateInternal(parent, job_name, ALLOCSET_DEFAULT_SIZES);
}

void
job_check_memory(MemoryContext context, Size more)
{
	MemoryContext job = context;

	for (MemoryContext above = context; above != NULL; above = above->parent)
		if (above->name == job_name)
			job = above;

	if (add_size(MemoryContextMemAllocated(job, true), more) > (Size) hierroll_max_memory * 1024)
		ereport(
			ERROR, errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
			errmsg("this call needs more memory than hierroll.max_memory allows"),
			errdetail("The limit is %s.",
					  GetConfigOptionByName("hierroll.max_memory", NULL, false)),
			errhint(
				"Use a filter or fewer groups, or have a superuser raise hierroll.max_memory."));
}

int
job_work_mem(void)
{
	return Min(work_mem, hierroll_max_memory / 4);
}

/*
 * Large arrays are probed at random, where small pages cost a fault and then a TLB miss each. The
 * advice covers every page that the array touches, since a mapping that it split could not be
 * lengthened without a copy.
 */
static void *
prefer_huge_pages(void *array, Size size)
{
#ifdef MADV_HUGEPAGE
	if (size >= HUGE_PAGE_SIZE)
	{
		Size page = sysconf(_SC_PAGESIZE);
		char *start = (char *) TYPEALIGN_DOWN(page, array);

		(void) madvise(start, (char *) array + size - start, MADV_HUGEPAGE);
	}
#endif
	return array;
}

void *
array_alloc(Size count, Size element_size)
{
	Size size = mul_size(count, element_size);

	job_check_memory(CurrentMemoryContext, size);
	return prefer_huge_pages(MemoryContextAllocHuge(CurrentMemoryContext, size), size);
}

void *
array_alloc_zero(Size count, Size element_size)
{
	char *array = array_alloc(count, element_size);
	Size size = count * element_size;

	for (Size done = 0; done < size; done += HUGE_PAGE_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		memset(array + done, 0, Min(HUGE_PAGE_SIZE, size - done));
	}
	return array;
}

void *
array_grow(void *array, Size *capacity, Size needed, Size element_size)
{
	Size old_capacity = *capacity;

	*capacity = Max(Max(needed, 16), 2 * old_capacity);
	if (array == NULL)
		return array_alloc(*capacity, element_size);
	job_check_memory(GetMemoryChunkContext(array),
					 mul_size(*capacity - old_capacity, element_size));
	return prefer_huge_pages(repalloc_huge(array, mul_size(*capacity, element_size)),
							 *capacity * element_size);
}
