# A partition that is added during a refresh does not fail it, and the total is one that the table
# really had: 3 before the change, and what the step's comment says after it.

setup
{
    CREATE SCHEMA late;
    CREATE TABLE late.node AS SELECT 1 AS id;
    CREATE TABLE late.fact (month int, node int, amount int) PARTITION BY LIST (month);
    CREATE TABLE late.fact_1 PARTITION OF late.fact FOR VALUES IN (1);
    INSERT INTO late.fact VALUES (1, 1, 3);
    CREATE TABLE late.staged AS SELECT 2 AS month, 1 AS node, 3 AS amount;
    CREATE TABLE late.chunked (node int, amount int);
    INSERT INTO late.chunked VALUES (1, 3);
    CREATE FUNCTION late.pause() RETURNS text LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1)::text';
    CALL hierroll.create_hierarchy('late.org', 'late.node', 'id', 'id', label => 'late.pause()');
    CALL hierroll.add_measure('late.org', 'partitioned', 'late.fact', 'amount', 'node');
    CALL hierroll.add_measure('late.org', 'inherited', 'late.chunked', 'amount', 'node');
}

teardown
{
    CALL hierroll.drop_hierarchy('late.org');
    SET client_min_messages = warning;
    DROP SCHEMA late CASCADE;
}

session loader
step hold { SELECT FROM pg_advisory_lock(1); }
step release { SELECT FROM pg_advisory_unlock(1); }

# 13
step attach_new
{
    CREATE TABLE late.fact_2 AS SELECT 2 AS month, 1 AS node, 10 AS amount;
    ALTER TABLE late.fact ATTACH PARTITION late.fact_2 FOR VALUES IN (2);
}
step attach_reloaded
{
    TRUNCATE late.staged;
    INSERT INTO late.staged VALUES (2, 1, 10);
    ALTER TABLE late.fact ATTACH PARTITION late.staged FOR VALUES IN (2);
}
step open_chunk
{
    CREATE TABLE late.chunk () INHERITS (late.chunked);
    INSERT INTO late.chunk VALUES (1, 10);
}

# 4. The refresh's snapshot sees the row in both tables, which would make 6.
step move_row
{
    DELETE FROM late.fact;
    UPDATE late.staged SET amount = 4;
    ALTER TABLE late.fact ATTACH PARTITION late.staged FOR VALUES IN (2);
}

session refresher
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step refresh { CALL hierroll.refresh('late.org'); }
step totals { SELECT measure_type, total_value FROM late.org_summary ORDER BY 1; }
step end { ROLLBACK; }

permutation hold refresh attach_new open_chunk release totals refresh totals
permutation hold refresh attach_reloaded release totals refresh totals
permutation hold refresh move_row release totals
permutation hold repeatable refresh move_row release end
