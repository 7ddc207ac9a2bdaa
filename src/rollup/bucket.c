/* Notes the bucket of each node, and lets buckets stand in for the nodes of facts. */
#include "postgres.h"

#include "pg/memory.h"
#include "rollup/bucket.h"

BucketRule
bucket_rule_create(const Forest *forest)
{
	BucketRule rule = {0};

	StaticAssertStmt(BUCKET_PLACED == 0, "a zeroed array must have every node placed");
	for (int32 node = 0; node < forest->count; node++)
	{
		if (forest->flags[node].status == NODE_OK)
			continue;
		if (rule.by_node == NULL)
			rule = (BucketRule){new_zeroed_array(uint8, forest->count), forest->count};
		rule.by_node[node] = bucket_of_status(forest->flags[node].status);
	}
	return rule;
}

void
bucket_rule_send(const BucketRule *rule, Spool *spool)
{
	spool_write_array(spool, rule->by_node, rule->node_count, sizeof(uint8));
}

BucketRule
bucket_rule_receive(Spool *spool)
{
	BucketRule rule;

	rule.by_node = spool_read_array(spool, &rule.node_count, sizeof(uint8));
	return rule;
}

const Forest *
bucket_forest(void)
{
	int32 numbers[BUCKETS];

	/* The roots are all alike, so it does not matter which is which. */
	return forest_build(BUCKETS, NULL, 0, NULL, NULL, NULL, numbers);
}
