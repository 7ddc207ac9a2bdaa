/* Samples key columns for the forms of ids, and converts the keys that need it. */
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
	IdForms forms;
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
	id_forms_note(argument, DatumGetTextPP(row->tts_values[0]));
}

static bool
shows_ids(const SampledColumn *key)
{
	return key != NULL && (key->forms.has_short || key->forms.has_long);
}

/* Completes a sample that shows ids. */
static void
scan_for_other_form(SampledColumn *key)
{
	if (!key->is_complete)
		query_read(psprintf("SELECT v FROM (SELECT %s::pg_catalog.text FROM %s) t (v) "
							"WHERE pg_catalog.octet_length(v) OPERATOR(pg_catalog.=) %d "
							"AND hierroll.%s(v) OPERATOR(pg_catalog.<>) v LIMIT 1",
							quote_identifier(key->name), quote_relation(key->relid),
							key->forms.has_long ? SHORT_ID_LENGTH : LONG_ID_LENGTH,
							key->forms.has_long ? "formula_long_id" : "formula_short_id"),
				   NULL, NULL, note_form, &key->forms);
	key->is_complete = true;
}

/* Returns NULL if nothing is known of the values. Only the owner's calls read the tables. */
static SampledColumn *
sample(const Binding *binding, SampledColumn *key)
{
	if (key == NULL || binding->mode == BIND_TO_CHECK ||
		binding->definition->object->owner != GetUserId() ||
		(binding->mode == BIND_TO_SHOW &&
		 pg_class_aclcheck(key->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK))
		return NULL;
	if (key->is_sampled)
		return key;
	key->is_sampled = true;
	key->is_complete =
		query_read(psprintf("SELECT v FROM (SELECT %s::pg_catalog.text FROM %s) t (v) "
							"WHERE v OPERATOR(pg_catalog.<>) '' LIMIT %d",
							quote_identifier(key->name), quote_relation(key->relid), SAMPLE_ROWS),
				   NULL, NULL, note_form, &key->forms) < SAMPLE_ROWS;
	return key;
}

/* A join on the bare column keeps its index and statistics, which is worth a scan. */
static const SampledColumn *
sample_for_join(const Binding *binding, SampledColumn *key)
{
	key = sample(binding, key);
	if (shows_ids(key) && !key->is_complete &&
		(key->is_record_id || column_leads_index(key->relid, key->name, BTREE_AM_OID)))
		scan_for_other_form(key);
	return key;
}

static bool
may_have_short(const SampledColumn *key)
{
	return key == NULL || !key->is_complete || key->forms.has_short;
}

static bool
may_have_long(const SampledColumn *key)
{
	return key == NULL || !key->is_complete || key->forms.has_long;
}

SqlValue
sql_long_id(SqlValue value)
{
	return sql_apply("hierroll.formula_long_id(%s)", sql_plain(value), VALUE_TEXT, TEXTOID);
}

void
match_id_forms(const Binding *binding, SqlValue *a, SqlValue *b)
{
	const SampledColumn *one, *other;

	if (a->type == VALUE_TEXT && b->type == VALUE_MULTI)
		*a = sql_long_id(*a);
	if (b->type == VALUE_TEXT && a->type == VALUE_MULTI)
		*b = sql_long_id(*b);
	if (a->storage != TEXTOID || b->storage != TEXTOID)
		return;
	one = sample_for_join(binding, a->source);
	other = sample_for_join(binding, b->source);
	if ((one != NULL || other != NULL) && !shows_ids(one) && !shows_ids(other))
		return;
	if (!(may_have_short(one) && may_have_long(other)) &&
		!(may_have_long(one) && may_have_short(other)))
		return;
	if (may_have_short(one))
		*a = sql_long_id(*a);
	if (may_have_short(other))
		*b = sql_long_id(*b);
}

SqlValue
grouping_key(const Binding *binding, SqlValue value)
{
	const SampledColumn *column;

	if (value.storage != TEXTOID)
		return value;
	column = sample(binding, value.source);
	if (column != NULL && !(shows_ids(column) && may_have_short(column) && may_have_long(column)))
		return value;
	return sql_long_id(value);
}

static bool
shows_both_forms(const SampledColumn *key)
{
	return key != NULL && key->forms.has_short && key->forms.has_long;
}

SqlValue
key_for_column(const Binding *binding, SqlValue value, SampledColumn *target, const char *place)
{
	SampledColumn *source = value.source;

	if (value.storage != TEXTOID || (source != NULL && source->relid == target->relid &&
									 strcmp(source->name, target->name) == 0))
		return value;

	/* A target without ids must not be given both forms, which the next run would refuse. */
	if (!shows_ids(sample(binding, target)))
	{
		if (!target->is_complete || !shows_ids(sample(binding, source)))
			return value;
		scan_for_other_form(source);
		return shows_both_forms(source) ? sql_long_id(value) : value;
	}
	scan_for_other_form(target);
	if (shows_both_forms(target))
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("%s is a key into a column that has ids of both 15 and 18 characters", place),
			errhint("Give them one form: UPDATE %1$s SET %2$s = hierroll.formula_long_id(%2$s).",
					quote_relation(target->relid), quote_identifier(target->name)));
	return target->forms.has_long
			   ? sql_long_id(value)
			   : sql_apply("hierroll.formula_short_id(%s)", value, VALUE_TEXT, TEXTOID);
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
