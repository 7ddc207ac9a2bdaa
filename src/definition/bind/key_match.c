/* Writes the conditions of joins, and samples their columns for the forms of ids. */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "definition/bind/key_match.h"
#include "formula/id_form.h"
#include "pg/query.h"
#include "pg/quote.h"
#include "pg/relation.h"

#define SAMPLE_ROWS 1000

typedef struct SampledColumn
{
	Oid relid;
	const char *name;
	bool is_record_id;

	bool is_sampled;
	bool is_complete; /* it has no form of id but those that were seen */
	bool has_short;
	bool has_long;
} SampledColumn;

SampledColumn *
sampled_column(FoundTable table, const char *field, const FoundColumn *column)
{
	SampledColumn *key = palloc(sizeof(SampledColumn));

	*key = (SampledColumn){table.relid, column->name, pg_strcasecmp(field, "Id") == 0};
	return key;
}

static void
note_form(TupleTableSlot *row, void *argument)
{
	SampledColumn *key = argument;
	text *value = DatumGetTextPP(row->tts_values[0]);

	key->has_short |= is_short_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
	key->has_long |= is_long_id(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
}

static bool
shows_ids(const SampledColumn *key)
{
	return key != NULL && (key->has_short || key->has_long);
}

static bool
may_have_other_form(const SampledColumn *key)
{
	return query_count(psprintf("SELECT FROM %s WHERE pg_catalog.octet_length(%s::pg_catalog.text) "
								"OPERATOR(pg_catalog.=) %d LIMIT 1",
								quote_relation(key->relid), quote_identifier(key->name),
								key->has_long ? SHORT_ID_LENGTH : LONG_ID_LENGTH),
					   NULL) > 0;
}

/* Returns NULL if nothing is known of the values. Only the owner's calls read the tables. */
static const SampledColumn *
sample(const Binding *binding, SampledColumn *key)
{
	uint64 count;

	if (key == NULL || binding->definition->object->owner != GetUserId() ||
		(binding->mode == BIND_TO_SHOW &&
		 pg_class_aclcheck(key->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK))
		return NULL;
	if (key->is_sampled)
		return key;
	count =
		query_read(psprintf("SELECT v FROM (SELECT %s::pg_catalog.text FROM %s) t (v) "
							"WHERE v OPERATOR(pg_catalog.<>) '' LIMIT %d",
							quote_identifier(key->name), quote_relation(key->relid), SAMPLE_ROWS),
				   NULL, NULL, note_form, key);
	key->is_sampled = true;
	key->is_complete = count < SAMPLE_ROWS;

	/* A join on the bare column keeps its index and statistics, which is worth a scan. */
	if (!key->is_complete &&
		(key->is_record_id || column_leads_index(key->relid, key->name, BTREE_AM_OID)))
		key->is_complete = shows_ids(key) && !may_have_other_form(key);
	return key;
}

static bool
may_have_short(const SampledColumn *key)
{
	return key == NULL || !key->is_complete || key->has_short;
}

static bool
may_have_long(const SampledColumn *key)
{
	return key == NULL || !key->is_complete || key->has_long;
}

void
match_id_forms(const Binding *binding, SqlValue *a, SqlValue *b)
{
	const SampledColumn *one, *other;

	if (a->storage != TEXTOID || b->storage != TEXTOID || binding->mode == BIND_TO_CHECK)
		return;
	one = sample(binding, a->source);
	other = sample(binding, b->source);
	if ((one != NULL || other != NULL) && !shows_ids(one) && !shows_ids(other))
		return;
	if (!(may_have_short(one) && may_have_long(other)) &&
		!(may_have_long(one) && may_have_short(other)))
		return;
	if (may_have_short(one))
		*a = sql_apply("hierroll.formula_long_id(%s)", *a, VALUE_TEXT, TEXTOID);
	if (may_have_short(other))
		*b = sql_apply("hierroll.formula_long_id(%s)", *b, VALUE_TEXT, TEXTOID);
}

char *
keys_equal(SqlValue a, SqlValue b)
{
	const char *left = sql_bare_column(a);
	const char *right = sql_bare_column(b);

	if (left == NULL && right == NULL)
		return sql_equal(a, b);
	a.sql = left ? left : a.sql;
	b.sql = right ? right : b.sql;
	return psprintf("%s AND %s <> ''", sql_equal(a, b), right ? right : left);
}
