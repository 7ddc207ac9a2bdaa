/* Tells a root's stand-in for no parent, such as 0, from a parent that is missing. */
#ifndef HIERROLL_HIERARCHY_ROOT_MARK_H
#define HIERROLL_HIERARCHY_ROOT_MARK_H

#include "argument/shape.h"
#include "forest/keys.h"

typedef struct RootMarks RootMarks;

extern RootMarks *root_marks_create(const Shape *shape, const KeyLayout *parents,
									const KeyLayout *ids);
extern void root_marks_free(RootMarks *marks);

/* The caller has found that no node has the parent as its id. */
extern bool is_root_mark(RootMarks *marks, Key parent, Key child);

#endif
