# A table that is emptied and loaded again looks empty under an older snapshot. Nothing may take
# that for the truth: a call waits and sees the new rows, or fails to serialize.

setup
{
    CREATE SCHEMA here;
    CREATE SCHEMA there;
    CREATE TABLE here.node AS SELECT 1 AS id;
    CREATE TABLE here.stored AS SELECT 1 AS node, 3 AS amount;
    CREATE VIEW here.fact AS TABLE here.stored;
    CREATE TABLE there.fact (node int PRIMARY KEY, amount int);
    CALL hierroll.create_pipeline('piper', 'here', 'there');
    CALL hierroll.add_object('piper', 'fact', 'node');
    CALL hierroll.build_pipeline('piper');
    CALL hierroll.import_definition('definer', '<BatchCalcJobDefinition>
        <datasources><name>Facts</name><sourceName>Fact</sourceName><fields><name>Amount</name></fields></datasources>
        <writebacks><name>Copy</name><sourceName>Facts</sourceName>
            <storageType>Analytics</storageType><targetObjectName>copied</targetObjectName></writebacks>
        </BatchCalcJobDefinition>', 'here', 'there');
}

teardown
{
    CALL hierroll.drop_pipeline('piper');
    CALL hierroll.drop_definition('definer');
    SET client_min_messages = warning;
    DROP SCHEMA here, there CASCADE;
}

session loader
step reload_facts { BEGIN; TRUNCATE here.stored; INSERT INTO here.stored VALUES (1, 7); }
step reload_nodes { BEGIN; TRUNCATE here.node; INSERT INTO here.node VALUES (1); }
step commit { COMMIT; }

session reader
step old_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS one; }
step rollup { SELECT total_value FROM hierroll.rollup('here.node', 'here.fact', 'amount', 'node', 'id', 'id'); }
step flatten { SELECT node_id FROM hierroll.flatten('here.node', 'id', 'id'); }
step run_definition { CALL hierroll.run_definition('definer'); }
step run_pipeline { CALL hierroll.run_pipeline('piper'); }
step copies { SELECT * FROM there.copied, there.fact; }
step end { ROLLBACK; }

permutation reload_facts rollup commit
permutation reload_nodes flatten commit
permutation reload_facts run_definition commit run_pipeline copies
permutation reload_facts run_pipeline commit run_definition copies

permutation old_snapshot reload_facts commit rollup end
permutation old_snapshot reload_nodes commit flatten end
permutation old_snapshot reload_facts commit run_definition end
permutation old_snapshot reload_facts commit run_pipeline end
