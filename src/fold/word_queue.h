/*
 * Words that wait to be combined into an array by node. A read that misses the TLB holds up what
 * follows it, so many are under way at once only in a loop that does little else.
 */
#ifndef HIERROLL_FOLD_WORD_QUEUE_H
#define HIERROLL_FOLD_WORD_QUEUE_H

#include "pg/memory.h"

#define WORD_QUEUE_LENGTH 1024
#define WORD_QUEUE_LOOKAHEAD 32

typedef struct WordQueue
{
	int count;
	int32 nodes[WORD_QUEUE_LENGTH];
	int64 words[WORD_QUEUE_LENGTH];
} WordQueue;

/* Returns true if the queue is now full. */
static inline bool
word_queue_add(WordQueue *queue, int32 node, int64 word)
{
	int place = queue->count++;

	queue->nodes[place] = node;
	queue->words[place] = word;
	return place + 1 == WORD_QUEUE_LENGTH;
}

/* The element that the word at that place goes to. Take the places in order. */
static inline int64 *
word_queue_target(const WordQueue *queue, int place, int64 *by_node)
{
	if (place + WORD_QUEUE_LOOKAHEAD < queue->count)
		prefetch(&by_node[queue->nodes[place + WORD_QUEUE_LOOKAHEAD]]);
	return &by_node[queue->nodes[place]];
}

#endif
