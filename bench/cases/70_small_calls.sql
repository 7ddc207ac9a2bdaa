-- Every public call on about 30 rows, where all is fixed cost. The floor is one recursive query.
CALL bench.section('Every call, on 30 nodes');
CREATE SCHEMA small;
SET search_path = small;
CREATE TABLE account (id int PRIMARY KEY, parent_id int REFERENCES account, won_amount numeric);
CREATE TABLE opportunity (account_id int REFERENCES account, amount numeric(12, 2), is_won boolean);
INSERT INTO account SELECT i, nullif(i / 2, 0) FROM generate_series(1, 30) i;
INSERT INTO opportunity SELECT 1 + i % 30, i, i % 2 = 0 FROM generate_series(1, 300) i;
ANALYZE account, opportunity;
\i :root/examples/sandbox.sql
\set document `cat :'root'/examples/won_by_account.batchCalcJobDefinition-meta.xml`

CALL bench.time('a recursive query', $$
    WITH RECURSIVE below(top, id) AS (
        SELECT id, id FROM account UNION ALL SELECT top, a.id FROM below JOIN account a ON a.parent_id = below.id)
    SELECT sum(total) FROM (SELECT sum(amount) AS total FROM below JOIN opportunity ON account_id = id GROUP BY top) totals$$);
CALL bench.report('a recursive query');

CREATE PROCEDURE time_call(call text, before text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    name text := substring(call FROM '\w+');
    work text := format('`%s` of few rows%s', name, ', with `' || substring(call FROM '(root|ancestor) =>') || '`');
    is_procedure boolean := EXISTS (SELECT FROM pg_proc WHERE proname = name AND prokind = 'p');
BEGIN
    CALL bench.time(work, CASE WHEN is_procedure THEN 'CALL hierroll.' || call
                               ELSE format('SELECT count(r.*) FROM hierroll.%s r', call) END, before);
    CALL bench.report(work, against => 'a recursive query');
END
$$;
SELECT $$CALL hierroll.create_hierarchy('h', 'account', replace => true);
         CALL hierroll.add_measure('h', 'm', 'opportunity', 'amount', replace => true)$$ AS hierarchy,
       format($$import_definition('won', %L, replace => true)$$, :'document') AS import,
       $$CALL hierroll.drop_pipeline('copy', if_exists => true)$$ AS no_pipeline,
       $$CALL hierroll.drop_pipeline('copy', if_exists => true); CALL hierroll.create_pipeline('copy', 'production', 'sandbox')$$ AS pipeline \gset

CALL time_call($$flatten('account')$$);
CALL time_call($$ancestry('account')$$);
CALL time_call($$rollup('account', 'opportunity', 'amount')$$);
CALL time_call($$flatten('account', root => 2)$$);
CALL time_call($$ancestry('account', ancestor => '2')$$);
CALL time_call($$rollup('account', 'opportunity', 'amount', root => 2)$$);
CALL time_call($$problems('account')$$);

CALL time_call($$create_hierarchy('h', 'account')$$, $$CALL hierroll.drop_hierarchy('h', if_exists => true)$$);
CALL time_call($$add_measure('h', 'm', 'opportunity', 'amount')$$, $$CALL hierroll.drop_measure('h', 'm', if_exists => true)$$);
CALL time_call($$refresh('h')$$, 'UPDATE opportunity SET amount = amount + 1');
CALL time_call($$is_ancestor('h', 1, 30)$$);
CALL time_call($$tree('h', 'm')$$);
CALL time_call($$chart('h', 'm')$$);
CALL time_call($$drill('h', 'm', 2)$$);
CALL time_call($$reconcile('h', 'm')$$);
CALL time_call($$unplaced('h', 'm')$$);
CALL time_call($$verify('h')$$);
CALL time_call($$track_changes('h')$$, $$CALL hierroll.track_changes('h', enable => false)$$);
CALL time_call($$set_owner('h', current_user::regrole)$$);
CALL time_call($$drop_measure('h', 'm')$$, :'hierarchy');
CALL time_call($$drop_hierarchy('h')$$, :'hierarchy');

CALL time_call(:'import', $$CALL hierroll.drop_definition('won', if_exists => true)$$);
CALL time_call($$definition_nodes('won')$$);
CALL time_call($$definition_tables('won')$$);
CALL time_call($$definition_variables('won')$$);
CALL time_call($$definition_graph('won')$$);
CALL time_call($$definition_sql('won', 'By_Account')$$);
CALL time_call($$preview('won', 'By_Account')$$);
CALL time_call($$run_definition('won')$$);

CALL time_call($$create_pipeline('copy', 'production', 'sandbox')$$, :'no_pipeline');
CALL time_call($$add_object('copy', 'contact', 'email', with_parents => true)$$, :'pipeline');
CALL time_call($$set_mapping('copy', 'contact', 'phone', 'left(phone, 4)')$$);
CALL time_call($$build_pipeline('copy')$$);
CALL time_call($$validate_pipeline('copy')$$);
CALL time_call($$run_pipeline('copy')$$);
CALL time_call($$child_objects('sandbox.staff')$$);

:hierarchy;
CALL time_call('health');
CALL time_call($$drop_definition('won')$$, 'CALL hierroll.' || :'import');
CALL time_call($$drop_pipeline('copy')$$, :'pipeline');
DROP SCHEMA small, production, sandbox CASCADE;
RESET search_path;
