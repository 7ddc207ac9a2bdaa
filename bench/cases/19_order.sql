-- What order_by adds to a call, against one sort of the nodes. needs: workload
CALL bench.section('Outline order');
CREATE TABLE named_account AS SELECT id, parent_id, pick(id, 12, :nodes)::int AS position, md5(id::text) AS name FROM account;
VACUUM (FREEZE, ANALYZE) named_account;

CREATE PROCEDURE time_order(work text, parent text, order_by text) LANGUAGE plpgsql AS $$
DECLARE
    flatten text := $q$SELECT sum((f).depth) FROM (SELECT hierroll.flatten_as(NULL::bigint, 'named_account', 'id', %L, order_by => %L) f OFFSET 0) s$q$;
    ratio numeric;
BEGIN
    CALL bench.time(work || ', unordered', format(flatten, parent, NULL));
    CALL bench.time(work, format(flatten, parent, order_by));
    CALL bench.expect(work, format(flatten, parent, NULL));
    CALL bench.time(work || ', one sort', format('SELECT count(id) FROM (SELECT id FROM named_account ORDER BY %s OFFSET 0) s', order_by));
    ratio := (bench.seconds(work) - bench.seconds(work || ', unordered')) / bench.seconds(work || ', one sort');
    CALL bench.add_line(work, ratio, 'adds ' || round(ratio, 2) || ' × one sort', at_most => 1);
END
$$;

CALL time_order('`flatten_as` with `order_by` an integer', 'parent_id', 'position');
CALL time_order('`flatten_as` with `order_by` a text', 'parent_id', 'name');
CALL time_order('the same, with all nodes siblings', 'NULL::bigint', 'name');

DROP PROCEDURE time_order;
DROP TABLE named_account;
