-- Compares live_total with the rows that a refresh then stores, which the random tests check in turn.
CREATE TYPE measure_row AS (measure text, node text, groups text[], own numeric, below numeric, total numeric);

-- Each group must be a plain column.
CREATE FUNCTION measure_rows(name text) RETURNS SETOF measure_row LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE (
        SELECT string_agg(format('SELECT measure_type, node_id::text, %s, node_value, child_value, total_value FROM %s WHERE measure_type = %L',
                                 coalesce('ARRAY[' || regexp_replace(group_by, '(\w+)', '\1::text', 'g') || ']', 'NULL::text[]'),
                                 coalesce(target, name || '_summary'), measure_type), ' UNION ALL ')
        FROM hierroll.measures WHERE hierarchy = name AND schema_name = current_schema);
END
$$;

-- Of each measure it takes a row that changes, one that comes, one that goes and one that stays. The refresh is undone.
CREATE PROCEDURE compare_live(name text) LANGUAGE plpgsql AS $$
DECLARE
    before measure_row[] := ARRAY(SELECT r FROM measure_rows(name) r);
    after measure_row[];
    wrong record;
BEGIN
    BEGIN
        CALL hierroll.refresh(name);
        after := ARRAY(SELECT r FROM measure_rows(name) r);
        RAISE SQLSTATE 'UNDO1';
    EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    END;
    FOR wrong IN
        WITH chosen AS MATERIALIZED (
            SELECT DISTINCT ON (1, a IS NULL, b IS NULL, a = b)
                   coalesce(a.measure, b.measure) AS measure, coalesce(a.node, b.node) AS node, coalesce(a.groups, b.groups) AS groups,
                   CASE WHEN a.node IS NOT NULL THEN ARRAY[a.own, a.below, a.total] END AS stored
            FROM unnest(after) a FULL JOIN unnest(before) b ON (a.measure, a.node, coalesce(a.groups, '{}')) = (b.measure, b.node, coalesce(b.groups, '{}'))
            ORDER BY 1, a IS NULL, b IS NULL, a = b, md5(concat(a, b)))
        SELECT * FROM chosen LEFT JOIN LATERAL (
            SELECT ARRAY[node_value, child_value, total_value] AS live FROM hierroll.live_total(name, measure, node, groups)) l ON true
        WHERE live IS DISTINCT FROM stored
    LOOP
        RAISE EXCEPTION 'live_total of % is wrong: %', name, wrong;
    END LOOP;
END
$$;
