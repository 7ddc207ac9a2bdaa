-- What a case uses to time work, check answers and add rows to the published tables:
--   CALL bench.section('Rollup');
--   CALL bench.time('max', $$SELECT ...$$, sql => $$the same by hand$$);
--   CALL bench.report('max', against => 'scan', at_most => 1.2);
CREATE SCHEMA bench;

-- A peer's runs go by the name of ours, with ": SQL" or ": DuckDB" after it.
CREATE TABLE bench.run (work text NOT NULL, seconds numeric NOT NULL, answer text);
CREATE TABLE bench.current_section AS SELECT NULL::text AS title;
CREATE TABLE bench.line (position serial, section text NOT NULL, work text NOT NULL, ratio text, target text, memory text, disk text);

CREATE FUNCTION bench.runs(work text) RETURNS bigint
RETURN (SELECT count(*) FROM bench.run r WHERE r.work = runs.work);

-- The median, or NULL for work that was not timed.
CREATE FUNCTION bench.seconds(work text) RETURNS numeric
RETURN (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY seconds) FROM bench.run r WHERE r.work = seconds.work);

CREATE FUNCTION bench.needs_run(work text) RETURNS boolean
RETURN CASE bench.runs(work) WHEN 3 THEN bench.seconds(work) <= 2 ELSE bench.runs(work) < 5 END;

-- Ends the benchmark unless every run of the work gave the query's one value.
CREATE PROCEDURE bench.expect(work text, query text) LANGUAGE plpgsql AS $$
DECLARE
    answers text[] := ARRAY(SELECT DISTINCT answer FROM bench.run r WHERE r.work = expect.work);
    expected text;
BEGIN
    EXECUTE query INTO STRICT expected;
    IF expected IS NULL OR answers <> ARRAY[expected] THEN
        RAISE EXCEPTION 'answers differ for %: % against %', work, answers, expected;
    END IF;
END
$$;

-- Ends the benchmark unless two queries give the same one value.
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

-- Records a run. Its answer must be that of the first run of ours, be this one ours or a peer's.
CREATE PROCEDURE bench.record(work text, seconds numeric, answer text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    RAISE INFO '%: % s', work, round(seconds, 4);
    INSERT INTO bench.run VALUES (work, seconds, answer);
    IF answer IS NOT NULL THEN
        CALL bench.expect(regexp_replace(work, ': (SQL|DuckDB)$', ''), format('SELECT %L', answer));
    END IF;
END
$$;

-- Times a statement with its commit, after `before`, which is not timed. A query must give one value.
CREATE PROCEDURE bench.run_once(work text, statement text, before text) LANGUAGE plpgsql AS $$
DECLARE
    is_query boolean := statement ~ '^\s*(SELECT|WITH)\M';
    started timestamptz;
    answer text;
BEGIN
    IF before IS NOT NULL THEN
        EXECUTE before;
    END IF;
    COMMIT;
    started := clock_timestamp();
    IF is_query THEN
        EXECUTE statement INTO STRICT answer;
    ELSE
        EXECUTE statement;
    END IF;
    COMMIT;
    CALL bench.record(work, extract(epoch FROM clock_timestamp() - started), CASE WHEN is_query THEN coalesce(answer, 'no value') END);
END
$$;

-- Times hand-written SQL until it has had as many runs as our work has.
CREATE PROCEDURE bench.time_sql(work text, sql text, before text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    WHILE bench.runs(work || ': SQL') < bench.runs(work) LOOP
        CALL bench.run_once(work || ': SQL', sql, before);
    END LOOP;
END
$$;

-- Times our statement, and in turns with it the hand-written `sql`, if there is one.
CREATE PROCEDURE bench.time(work text, statement text, before text DEFAULT NULL,
                            sql text DEFAULT NULL, before_sql text DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    IF bench.runs(work) > 0 THEN
        RAISE EXCEPTION 'two pieces of work are named "%"', work;
    END IF;
    WHILE bench.needs_run(work) LOOP
        CALL bench.run_once(work, statement, before);
        IF sql IS NOT NULL THEN
            CALL bench.time_sql(work, sql, before_sql);
        END IF;
    END LOOP;
END
$$;

-- Times CREATE TABLE AS of some tables, with their primary keys. Each is given as 'name (key)'.
CREATE PROCEDURE bench.time_copy(work text, VARIADIC tables text[]) LANGUAGE plpgsql AS $$
DECLARE
    copy text;
    remove text;
BEGIN
    SELECT string_agg(format('CREATE TABLE copy_of_%1$s AS TABLE %1$s; ALTER TABLE copy_of_%1$s ADD PRIMARY KEY %s', part[1], part[2]), '; '),
           'DROP TABLE IF EXISTS ' || string_agg('copy_of_' || part[1], ', ')
    INTO copy, remove FROM unnest(tables) one, regexp_match(one, '(\w+) (.*)') part;
    CALL bench.time(work, copy, before => remove);
    EXECUTE remove;
END
$$;

-- Wraps a peer that takes about a minute a run, so that it runs only with SLOW_PEERS=on.
CREATE FUNCTION bench.slow(sql text) RETURNS text
RETURN CASE WHEN current_setting('bench.slow_peers')::boolean THEN sql END;

-- The size of this connection's address space in bytes: VmSize now, or VmPeak at its peak. Linux only.
CREATE FUNCTION bench.address_space(field text) RETURNS bigint
RETURN substring(pg_read_file('/proc/self/status', 0, 8192) FROM field || ':\s*(\d+)')::bigint * 1024;

-- The size from which a call's growth is counted. It includes shared buffers and the JIT compiler's
-- code, which this loads, since neither is memory that the call takes.
CREATE FUNCTION bench.idle_bytes() RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_jit_available();
    SELECT bench.address_space('VmSize');
$$;

-- Rounds to three digits.
CREATE FUNCTION bench.rounded(figure numeric) RETURNS numeric
RETURN round(figure, greatest(0, 2 - floor(log(greatest(figure, 0.001))))::int);

CREATE FUNCTION bench.shown_time(work text) RETURNS text
RETURN CASE WHEN bench.seconds(work) < 0.1 THEN bench.rounded(bench.seconds(work) * 1000) || ' ms'
            ELSE bench.rounded(bench.seconds(work)) || ' s' END;

-- Names the table that the next rows go to.
CREATE PROCEDURE bench.section(title text) LANGUAGE sql AS 'UPDATE bench.current_section SET title = $1';

-- Adds a row. The target is held against the figure before it is rounded.
CREATE PROCEDURE bench.add_line(work text, figure numeric, ratio text DEFAULT NULL, memory text DEFAULT NULL, disk text DEFAULT NULL,
                                at_most numeric DEFAULT NULL, at_least numeric DEFAULT NULL, target_unit text DEFAULT '')
LANGUAGE plpgsql AS $$
BEGIN
    IF figure IS NULL THEN
        RAISE EXCEPTION '"%", or what it is compared with, was not timed', work;
    END IF;
    INSERT INTO bench.line (section, work, ratio, memory, disk, target)
    SELECT title, work, ratio, memory, disk,
           coalesce('at most ' || at_most, 'at least ' || at_least) || target_unit
           || CASE WHEN figure > at_most OR figure < at_least THEN ', **missed**' ELSE '' END
    FROM bench.current_section;
END
$$;

-- Adds a row for timed work. `against` names other work, or is 'SQL' or 'DuckDB' for this work's peer. With
-- `at_least`, the ratio is one of speeds rather than times. With no `against`, `at_most` is in seconds.
-- `plus_ms` is what the target allows beyond `at_most` times the other's time.
CREATE PROCEDURE bench.report(work text, against text DEFAULT NULL, at_most numeric DEFAULT NULL, at_least numeric DEFAULT NULL,
                              plus_ms numeric DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    ours numeric := bench.seconds(work);
    theirs numeric := bench.seconds(CASE WHEN against IN ('SQL', 'DuckDB') THEN work || ': ' || against ELSE against END);
BEGIN
    IF against IS NULL THEN
        CALL bench.add_line(work, ours, at_most => at_most, target_unit => ' s');
    ELSIF at_least IS NULL THEN
        CALL bench.add_line(work, (ours - coalesce(plus_ms, 0) / 1000) / theirs, bench.rounded(ours / theirs) || ' × ' || against,
                            at_most => at_most, target_unit => coalesce(', plus ' || plus_ms || ' ms', ''));
    ELSE
        CALL bench.add_line(work, theirs / ours, bench.rounded(theirs / ours) || ' × as fast as ' || against, at_least => at_least);
    END IF;
END
$$;

-- A section as a Markdown table, without the columns that are empty in it.
CREATE FUNCTION bench.markdown(title text) RETURNS text LANGUAGE sql AS $$
    WITH cell AS (
        SELECT position, c.*
        FROM bench.line,
             unnest(ARRAY['Work', 'Time', 'Ratio', 'Peak memory', 'Temporary disk', 'Target', 'SQL', 'DuckDB'],
                    ARRAY[work, bench.shown_time(work), ratio, memory, disk, target,
                          bench.shown_time(work || ': SQL'), bench.shown_time(work || ': DuckDB')])
             WITH ORDINALITY c(heading, value, place)
        WHERE section = title
    ), used AS (
        SELECT DISTINCT place, heading FROM cell WHERE value IS NOT NULL
    ), printed(position, line) AS (
        SELECT -1, string_agg('| ' || heading || ' ', '' ORDER BY place) FROM used
        UNION ALL
        SELECT 0, string_agg('|---', '') FROM used
        UNION ALL
        SELECT position, string_agg('| ' || coalesce(value || ' ', ''), '' ORDER BY place) FROM cell JOIN used USING (place) GROUP BY 1
    )
    SELECT format(E'\n### %s\n\n%s', title, string_agg(line || '|', E'\n' ORDER BY position)) FROM printed
$$;
