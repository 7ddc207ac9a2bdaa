-- The same rows and indexes with ids of other types. needs: workload
CALL bench.section('Rollup');
CREATE PROCEDURE copy_with_keys(conversion text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE keyed_account AS SELECT %s AS id, %s AS parent_id FROM account',
                   format(conversion, 'id'), format(conversion, 'parent_id'));
    EXECUTE format('CREATE TABLE keyed_opportunity AS SELECT id, %s AS account_id, %s AS partner_id, amount FROM opportunity',
                   format(conversion, 'account_id'), format(conversion, 'partner_id'));
    ALTER TABLE keyed_account ADD PRIMARY KEY (id);
    CREATE INDEX ON keyed_account (parent_id);
END
$$;
SELECT $$SELECT sum(total_value) FROM hierroll.rollup('keyed_account', 'keyed_opportunity', 'amount', 'account_id', 'id', 'parent_id')$$ AS keyed,
       $$SELECT DISTINCT answer FROM bench.run WHERE work = 'one link'$$ AS with_bigint \gset

CALL copy_with_keys($$'001' || lpad(%s::text, 15, '0')$$);
VACUUM (FREEZE, ANALYZE) keyed_account, keyed_opportunity;
CALL bench.time('18-character text ids', :'keyed');
CALL bench.expect('18-character text ids', :'with_bigint');
CALL bench.report('18-character text ids', against => 'one link', at_most => 1.6);
DROP TABLE keyed_account, keyed_opportunity;

CALL copy_with_keys($$encode(int8send(hashint8extended(%1$s, 7)) || int8send(%1$s), 'hex')::uuid$$);
VACUUM (FREEZE, ANALYZE) keyed_account, keyed_opportunity;
CALL bench.time('uuids', :'keyed');
CALL bench.expect('uuids', :'with_bigint');
CALL bench.report('uuids', against => 'one link', at_most => 1.6);
DROP TABLE keyed_account, keyed_opportunity;
