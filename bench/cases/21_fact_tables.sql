-- The same facts in tables of other kinds, each against a scan of that table on one core. needs: workload
CALL bench.section('Rollup');
CREATE PROCEDURE time_facts(work text, nodes text, facts text, expected text, at_most numeric DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    scan text := 'scan of ' || work;
BEGIN
    SET max_parallel_workers_per_gather = 0;
    CALL bench.time(scan, format('SELECT sum(amount) FROM %I', facts));
    RESET max_parallel_workers_per_gather;
    CALL bench.time(work, format('SELECT sum(total_value) FROM hierroll.rollup(%L, %L, %L, %L, %L, %L)',
                                 nodes, facts, 'amount', 'account_id', 'id', 'parent_id'));
    CALL bench.expect(work, expected);
    CALL bench.report(work, against => scan, at_most => at_most);
END
$$;

SELECT $$SELECT DISTINCT answer FROM bench.run WHERE work = 'one link'$$ AS one_link \gset

CREATE TABLE altered AS SELECT id, 'gone'::text AS note, account_id, partner_id, amount FROM opportunity;
ALTER TABLE altered DROP note, ADD is_won boolean DEFAULT true;
VACUUM (FREEZE, ANALYZE) altered;
CALL time_facts('a table with a dropped and an added column', 'account', 'altered', :'one_link', at_most => 0.75);
DROP TABLE altered;

CREATE TABLE parted (LIKE opportunity) PARTITION BY HASH (id);
SELECT format('CREATE TABLE parted_%1$s PARTITION OF parted FOR VALUES WITH (MODULUS 12, REMAINDER %1$s)', i) FROM generate_series(0, 11) i \gexec
INSERT INTO parted TABLE opportunity;
VACUUM (FREEZE, ANALYZE) parted;
CALL time_facts('12 partitions', 'account', 'parted', :'one_link', at_most => 0.75);
DROP TABLE parted;

CREATE TABLE wide_account AS
SELECT '001' || lpad(id::text, 15, '0') AS id, md5(id::text) AS name, '001' || lpad(parent_id::text, 15, '0') AS parent_id FROM account;
CREATE INDEX ON wide_account (parent_id);
CREATE TABLE wide AS
SELECT '006' || lpad(id::text, 15, '0') AS id, md5(id::text) AS name, repeat('text ', pick(id, 21, 40)::int) AS description,
       partner_id::text, to_timestamp(1.7e9 + id) AS created_at, id % 2 = 0 AS is_won,
       '001' || lpad(account_id::text, 15, '0') AS account_id, current_date AS closed_on, amount
FROM opportunity WHERE id <= :facts / 2;
VACUUM (FREEZE, ANALYZE) wide_account, wide;
CALL time_facts('wide rows with text keys', 'wide_account', 'wide', $$
    WITH RECURSIVE down(id, levels) AS (
        SELECT id, 1 FROM account WHERE parent_id IS NULL UNION ALL SELECT a.id, levels + 1 FROM down JOIN account a ON a.parent_id = down.id)
    SELECT sum(amount * levels) FROM wide JOIN down ON down.id = right(account_id, 15)::bigint
$$);
DROP TABLE wide, wide_account;
