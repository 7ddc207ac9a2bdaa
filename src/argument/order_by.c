/* Checks each item of order_by. */
#include "postgres.h"

#include "argument/order_by.h"

OrderBy *
order_by_check(const Scope *nodes, const char *text)
{
	OrderBy *order = palloc(sizeof(OrderBy));

	order->keys = argument_list(nodes, "order_by", text);
	order->sql = expression_list_sql(order->keys);
	return order;
}
