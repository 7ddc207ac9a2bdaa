-- What bench/scale adds to the harness.
CREATE TABLE bench.peak (work text PRIMARY KEY, bytes numeric);

CREATE FUNCTION bench.temporary_bytes() RETURNS bigint
RETURN (SELECT temp_bytes FROM pg_stat_database WHERE datname = current_database());

CREATE PROCEDURE bench.report_cost(work text, memory bigint, disk bigint) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO bench.peak VALUES (work, memory);
    CALL bench.add_line(work, bench.seconds(work), memory => pg_size_pretty(memory),
                        disk => CASE disk WHEN 0 THEN 'none' ELSE pg_size_pretty(disk) END);
END
$$;

CREATE PROCEDURE bench.report_growth(small text, large text) LANGUAGE plpgsql AS $$
DECLARE
    times numeric := bench.seconds(large) / bench.seconds(small);
    memory numeric := (SELECT l.bytes / s.bytes FROM bench.peak l, bench.peak s WHERE l.work = large AND s.work = small);
BEGIN
    CALL bench.add_line('growth in time', times, bench.rounded(times) || ' ×', at_most => 13);
    CALL bench.add_line('growth in memory', memory, bench.rounded(memory) || ' ×', at_most => 11);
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
