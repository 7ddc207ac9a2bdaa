-- What the cases use to time work, compare answers and state targets.
CREATE SCHEMA bench;

CREATE TABLE bench.timing (position serial, work text PRIMARY KEY, seconds numeric NOT NULL);
CREATE TABLE bench.result (position serial, measure text, figure numeric, target text, met boolean);

-- Keeps the best time recorded under a name, since noise only ever adds.
CREATE PROCEDURE bench.record(work text, seconds numeric) LANGUAGE sql AS $$
    INSERT INTO bench.timing (work, seconds) VALUES (work, seconds)
    ON CONFLICT (work) DO UPDATE SET seconds = least(timing.seconds, excluded.seconds)
$$;

-- `before` runs untimed ahead of each run, and each run is a transaction of its own.
CREATE PROCEDURE bench.time(work text, statement text, runs int DEFAULT 3, before text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz;
BEGIN
    FOR run IN 1..runs LOOP
        IF before IS NOT NULL THEN
            EXECUTE before;
            COMMIT;
        END IF;
        started := clock_timestamp();
        EXECUTE statement;
        COMMIT;
        CALL bench.record(work, extract(epoch FROM clock_timestamp() - started));
    END LOOP;
END
$$;

CREATE FUNCTION bench.seconds(work text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    best numeric;
BEGIN
    SELECT t.seconds INTO STRICT best FROM bench.timing t WHERE t.work = seconds.work;
    RETURN best;
END
$$;

CREATE FUNCTION bench.ratio(work text, baseline text) RETURNS numeric
RETURN bench.seconds(work) / bench.seconds(baseline);

CREATE PROCEDURE bench.report(measure text, figure numeric, at_most numeric DEFAULT NULL,
                              at_least numeric DEFAULT NULL) LANGUAGE sql AS $$
    INSERT INTO bench.result (measure, figure, target, met)
    VALUES (measure, figure, coalesce('at most ' || at_most, 'at least ' || at_least),
            coalesce(figure <= at_most, figure >= at_least))
$$;

-- A fast wrong answer ends the run.
CREATE PROCEDURE bench.agree(work text, ours text, theirs text) LANGUAGE plpgsql AS $$
DECLARE
    our_answer text;
    their_answer text;
BEGIN
    EXECUTE ours INTO STRICT our_answer;
    EXECUTE theirs INTO STRICT their_answer;
    IF (our_answer = their_answer) IS NOT TRUE THEN
        RAISE EXCEPTION 'answers differ for %: % against %', work, our_answer, their_answer;
    END IF;
END
$$;

-- Times a peer's one-value query once, since peers are slow, and checks our answer against it.
-- With bench.peers off it only times ours.
CREATE PROCEDURE bench.beside_peer(work text, ours text, peer text) LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz;
    answer text;
BEGIN
    CALL bench.time(work, ours);
    IF current_setting('bench.peers')::boolean THEN
        started := clock_timestamp();
        EXECUTE peer INTO STRICT answer;
        CALL bench.record(work || ': SQL', extract(epoch FROM clock_timestamp() - started));
        CALL bench.agree(work, ours, format('SELECT %L', answer));
    END IF;
END
$$;

-- How far this connection's address space has grown at its peak, in bytes. Shared buffers are
-- mapped from the start, so they do not count. Linux only.
CREATE FUNCTION bench.peak_bytes() RETURNS bigint
RETURN substring(pg_read_file('/proc/self/status', 0, 8192) FROM 'VmPeak:\s*(\d+)')::bigint * 1024;

CREATE VIEW bench.times AS SELECT work, round(seconds, 3) AS seconds FROM bench.timing ORDER BY position;

CREATE VIEW bench.results AS
SELECT measure, round(figure, 2) AS figure, target, CASE met WHEN true THEN 'met' WHEN false THEN 'MISSED' END AS verdict
FROM bench.result ORDER BY position;
