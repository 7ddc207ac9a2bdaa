/* Puts our hint on errors that PostgreSQL raises, where its own would mislead. */
#ifndef HIERROLL_PG_ADVICE_H
#define HIERROLL_PG_ADVICE_H

typedef struct Advice
{
	ErrorContextCallback callback;
	int sqlstate;
	const char *hint;
} Advice;

extern void advice_begin(Advice *advice, int sqlstate, const char *hint);
extern void advice_end(const Advice *advice);

#endif
