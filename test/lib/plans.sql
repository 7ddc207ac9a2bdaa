-- What a query is planned to do, and how much has been read.

-- The top node of the plan.
CREATE FUNCTION plan_of(query text, with_counts boolean DEFAULT false) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    explained jsonb;
BEGIN
    EXECUTE format('EXPLAIN (ANALYZE %L, TIMING OFF, FORMAT JSON) %s', with_counts::text, query) INTO explained;
    RETURN explained #> '{0,Plan}';
END
$$;

-- How often the pattern occurs in the plan.
CREATE FUNCTION count_in_plan(query text, pattern text) RETURNS int VOLATILE RETURN regexp_count(plan_of(query)::text, pattern);

CREATE FUNCTION planned_rows(source text) RETURNS int VOLATILE RETURN (plan_of('SELECT * FROM ' || source) ->> 'Plan Rows')::int;

-- This includes earlier transactions that the server has not reported yet, so only a difference means anything.
CREATE FUNCTION rows_read(VARIADIC tables regclass[]) RETURNS numeric VOLATILE
RETURN (SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relid = ANY (tables));
