-- What bench/scale adds to the harness.
CREATE TABLE bench.cost (position serial, work text PRIMARY KEY, peak_bytes bigint, temporary_bytes bigint);

CREATE VIEW bench.costs AS
SELECT work, round(bench.seconds(work), 2) AS seconds, pg_size_pretty(peak_bytes) AS peak_memory,
       pg_size_pretty(temporary_bytes) AS temporary_disk
FROM bench.cost ORDER BY position;

CREATE FUNCTION bench.temporary_bytes() RETURNS bigint
RETURN (SELECT temp_bytes FROM pg_stat_database WHERE datname = current_database());

CREATE PROCEDURE bench.measure(work text, query text, expected text, runs int) LANGUAGE plpgsql AS $$
DECLARE
    before bigint := bench.peak_bytes();
    started timestamptz;
    answer text;
BEGIN
    FOR run IN 1..runs LOOP
        started := clock_timestamp();
        EXECUTE query INTO STRICT answer;
        CALL bench.record(work, extract(epoch FROM clock_timestamp() - started));
        IF run = 1 THEN
            INSERT INTO bench.cost (work, peak_bytes) VALUES (work, bench.peak_bytes() - before);
        END IF;
    END LOOP;
    PERFORM pg_stat_force_next_flush();
    CALL bench.agree(work, format('SELECT %L', answer), expected);
END
$$;

CREATE PROCEDURE bench.report_growth() LANGUAGE plpgsql AS $$
DECLARE
    memory numeric := (SELECT max(peak_bytes)::numeric / min(peak_bytes) FROM bench.cost);
BEGIN
    CALL bench.report('time at ten times the size', bench.ratio('rollup, ten times the workload', 'rollup, workload'), at_most => 13);
    CALL bench.report('memory at ten times the size', memory, at_most => 11);
END
$$;

-- Levels of equal width, as deep_account has them, with one fact on each node. Rows are scattered.
CREATE PROCEDURE make_layers(nodes bigint, levels int) LANGUAGE plpgsql AS $$
DECLARE
    width bigint := (nodes + levels - 1) / levels;
BEGIN
    CREATE TABLE layered AS
    SELECT id_of(i) AS id, CASE WHEN i > width THEN id_of(((i - 1) / width - 1) * width + pick(i, 2, width)) END AS parent_id,
           ((i - 1) / width)::int AS depth, (pick(i, 6, 10000000) / 100.0)::numeric(12, 2) AS amount
    FROM (SELECT 1 + generate_series(1, nodes) * 2654435761 % nodes AS i) scattered;
END
$$;
