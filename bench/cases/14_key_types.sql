-- needs: workload
-- The same rows with ids of other types.
CREATE PROCEDURE copy_with_keys(kind text, conversion text) LANGUAGE plpgsql AS $$
DECLARE
    ours text := $q$SELECT sum(total_value) FROM hierroll.rollup(%L, %L, 'amount', 'account_id', 'id', 'parent_id')$q$;
BEGIN
    EXECUTE format('CREATE UNLOGGED TABLE keyed_account AS SELECT %s AS id, %s AS parent_id FROM account',
                   format(conversion, 'id'), format(conversion, 'parent_id'));
    EXECUTE format('CREATE UNLOGGED TABLE keyed_opportunity AS SELECT id, %s AS account_id, %s AS partner_id, amount FROM opportunity',
                   format(conversion, 'account_id'), format(conversion, 'partner_id'));
    COMMIT;
    CALL bench.agree(kind, format(ours, 'keyed_account', 'keyed_opportunity'), format(ours, 'account', 'opportunity'));
END
$$;
\set timed 'SELECT sum(total_value) FROM hierroll.rollup(''keyed_account'', ''keyed_opportunity'', ''amount'', ''account_id'', ''id'', ''parent_id'')'

CALL copy_with_keys('text ids', $$'001' || lpad(%s::text, 15, '0')$$);
VACUUM (FREEZE, ANALYZE) keyed_account, keyed_opportunity;
CALL bench.time('rollup, one link, text ids', :'timed');
DROP TABLE keyed_account, keyed_opportunity;

CALL copy_with_keys('uuids', $$encode(int8send(hashint8extended(%1$s, 7)) || int8send(%1$s), 'hex')::uuid$$);
VACUUM (FREEZE, ANALYZE) keyed_account, keyed_opportunity;
CALL bench.time('rollup, one link, uuids', :'timed');
DROP TABLE keyed_account, keyed_opportunity;

CALL bench.report('rollup with text ids, times bigint', bench.ratio('rollup, one link, text ids', 'rollup, one link'), at_most => 1.6);
CALL bench.report('rollup with uuids, times bigint', bench.ratio('rollup, one link, uuids', 'rollup, one link'), at_most => 1.6);
