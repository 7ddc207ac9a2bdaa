-- A pipeline of five tables against the INSERT ... ON CONFLICT that one would write instead.
CALL bench.section('Definitions and pipelines');
CREATE SCHEMA origin;
SELECT :nodes / 100 AS owners, :nodes / 100 * 9 AS accounts, :nodes / 5 AS contacts,
       :nodes / 10 * 3 AS deals, :nodes / 10 * 4 AS lines \gset
CREATE FUNCTION origin.pick(i int, among int) RETURNS int RETURN 1 + abs(hashint4(i) % among);
CREATE TABLE origin.owner AS SELECT i AS id, 'U' || i AS ext, md5(i::text) AS name FROM generate_series(1, :owners) i;
CREATE TABLE origin.account AS
SELECT i AS id, 'A' || i AS ext, md5(i::text) AS name, origin.pick(i, :owners) AS owner_id FROM generate_series(1, :accounts) i;
CREATE TABLE origin.contact AS
SELECT i AS id, 'C' || i AS ext, md5(i::text) AS name, origin.pick(i, :accounts) AS account_id FROM generate_series(1, :contacts) i;
CREATE TABLE origin.deal AS
SELECT i AS id, 'D' || i AS ext, md5(i::text) AS name, origin.pick(i, :accounts) AS account_id, origin.pick(-i, :contacts) AS contact_id
FROM generate_series(1, :deals) i;
CREATE TABLE origin.line AS
SELECT i AS id, 'L' || i AS ext, md5(i::text) AS name, origin.pick(i, :deals) AS deal_id FROM generate_series(1, :lines) i;
SELECT format('ALTER TABLE origin.%s ADD PRIMARY KEY (id)', t), format('VACUUM (FREEZE, ANALYZE) origin.%s', t)
FROM unnest('{owner,account,contact,deal,line}'::text[]) t \gexec

SELECT format($$
    CREATE SCHEMA %1$s;
    CREATE TABLE %1$s.owner (id serial PRIMARY KEY, ext text UNIQUE, name text);
    CREATE TABLE %1$s.account (id serial PRIMARY KEY, ext text UNIQUE, name text, owner_id int REFERENCES %1$s.owner);
    CREATE TABLE %1$s.contact (id serial PRIMARY KEY, ext text UNIQUE, name text, account_id int REFERENCES %1$s.account);
    CREATE TABLE %1$s.deal (id serial PRIMARY KEY, ext text UNIQUE, name text, account_id int REFERENCES %1$s.account,
                            contact_id int REFERENCES %1$s.contact);
    CREATE TABLE %1$s.line (id serial PRIMARY KEY, ext text UNIQUE, name text, deal_id int REFERENCES %1$s.deal)$$, s)
FROM unnest('{by_hand,piped}'::text[]) s \gexec

CALL hierroll.create_pipeline('origin.bench', 'origin', 'piped');
CALL hierroll.add_object('origin.bench', 'line', 'ext', with_parents => true);
CALL hierroll.build_pipeline('origin.bench');

SELECT $$
    INSERT INTO by_hand.owner AS t (ext, name) SELECT ext, name FROM origin.owner
    ON CONFLICT (ext) DO UPDATE SET name = excluded.name WHERE t.name IS DISTINCT FROM excluded.name;
    INSERT INTO by_hand.account AS t (ext, name, owner_id) SELECT s.ext, s.name, tp.id FROM origin.account s
    LEFT JOIN origin.owner p ON p.id = s.owner_id LEFT JOIN by_hand.owner tp ON tp.ext = p.ext
    ON CONFLICT (ext) DO UPDATE SET name = excluded.name, owner_id = excluded.owner_id
    WHERE (t.name, t.owner_id) IS DISTINCT FROM (excluded.name, excluded.owner_id);
    INSERT INTO by_hand.contact AS t (ext, name, account_id) SELECT s.ext, s.name, tp.id FROM origin.contact s
    LEFT JOIN origin.account p ON p.id = s.account_id LEFT JOIN by_hand.account tp ON tp.ext = p.ext
    ON CONFLICT (ext) DO UPDATE SET name = excluded.name, account_id = excluded.account_id
    WHERE (t.name, t.account_id) IS DISTINCT FROM (excluded.name, excluded.account_id);
    INSERT INTO by_hand.deal AS t (ext, name, account_id, contact_id) SELECT s.ext, s.name, tp.id, tq.id FROM origin.deal s
    LEFT JOIN origin.account p ON p.id = s.account_id LEFT JOIN by_hand.account tp ON tp.ext = p.ext
    LEFT JOIN origin.contact q ON q.id = s.contact_id LEFT JOIN by_hand.contact tq ON tq.ext = q.ext
    ON CONFLICT (ext) DO UPDATE SET name = excluded.name, account_id = excluded.account_id, contact_id = excluded.contact_id
    WHERE (t.name, t.account_id, t.contact_id) IS DISTINCT FROM (excluded.name, excluded.account_id, excluded.contact_id);
    INSERT INTO by_hand.line AS t (ext, name, deal_id) SELECT s.ext, s.name, tp.id FROM origin.line s
    LEFT JOIN origin.deal p ON p.id = s.deal_id LEFT JOIN by_hand.deal tp ON tp.ext = p.ext
    ON CONFLICT (ext) DO UPDATE SET name = excluded.name, deal_id = excluded.deal_id
    WHERE (t.name, t.deal_id) IS DISTINCT FROM (excluded.name, excluded.deal_id)$$ AS by_hand,
    $$CALL hierroll.run_pipeline('origin.bench')$$ AS ours,
    $$SELECT sum(hashtext(concat_ws(' ', l.ext, l.name, d.ext, d.name, c.ext, c.name, a.ext, a.name, c_a.ext, o.ext, o.name)))
      FROM %1$s.line l JOIN %1$s.deal d ON d.id = l.deal_id JOIN %1$s.contact c ON c.id = d.contact_id
      JOIN %1$s.account a ON a.id = d.account_id JOIN %1$s.account c_a ON c_a.id = c.account_id
      JOIN %1$s.owner o ON o.id = a.owner_id$$ AS checksum \gset

SELECT 'TRUNCATE %s.owner RESTART IDENTITY CASCADE' AS empty,
       string_agg(format('UPDATE origin.%s SET name = reverse(name)', t), '; ') AS change
FROM unnest('{owner,account,contact,deal,line}'::text[]) t \gset

CALL bench.time('pipeline of five tables: new rows', :'ours', before => format(:'empty', 'piped'),
                sql => :'by_hand', before_sql => format(:'empty', 'by_hand'));
CALL bench.report('pipeline of five tables: new rows', against => 'SQL', at_most => 1.3);
SELECT format('VACUUM ANALYZE %s.%s', s, t)
FROM unnest('{by_hand,piped}'::text[]) s, unnest('{owner,account,contact,deal,line}'::text[]) t \gexec
CALL bench.time('pipeline of five tables: unchanged rows', :'ours', sql => :'by_hand');
CALL bench.report('pipeline of five tables: unchanged rows', against => 'SQL', at_most => 1.3);
CALL bench.time('`validate_pipeline`', $$SELECT count(*) FROM hierroll.validate_pipeline('origin.bench')$$);
CALL bench.report('`validate_pipeline`', against => 'pipeline of five tables: unchanged rows');

-- The two take turns, so each change to the source is new to both.
CALL bench.time('pipeline of five tables: changed rows', :'ours', before => :'change', sql => :'by_hand');
CALL bench.report('pipeline of five tables: changed rows', against => 'SQL', at_most => 1.3);
CALL bench.agree('pipeline', format(:'checksum', 'piped'), format(:'checksum', 'origin'));
CALL bench.agree('copy by hand', format(:'checksum', 'by_hand'), format(:'checksum', 'origin'));

CALL hierroll.drop_pipeline('origin.bench');

-- The same tables without their natural keys. By hand, a table for each keeps which row became which.
SELECT format('ALTER TABLE %1$s.%2$s DROP CONSTRAINT %2$s_ext_key', s, t)
FROM unnest('{by_hand,piped}'::text[]) s, unnest('{owner,account,contact,deal,line}'::text[]) t \gexec
SELECT format('CREATE TABLE by_hand.%s_map (old int PRIMARY KEY, new int)', t) FROM unnest('{owner,account,contact,deal,line}'::text[]) t \gexec
SELECT string_agg(format($$
    INSERT INTO by_hand.%1$s_map SELECT id, nextval('by_hand.%1$s_id_seq') FROM origin.%1$s;
    INSERT INTO by_hand.%1$s SELECT m.new, s.ext, s.name %2$s FROM origin.%1$s s JOIN by_hand.%1$s_map m ON m.old = s.id %3$s$$, t,
    (SELECT string_agg(format(', %s_map.new', p), '') FROM unnest(parents) p),
    (SELECT string_agg(format('LEFT JOIN by_hand.%1$s_map ON %1$s_map.old = s.%1$s_id', p), ' ') FROM unnest(parents) p)), '; ') AS by_hand,
    format(:'empty', 'by_hand') || string_agg(format('; TRUNCATE by_hand.%s_map', t), '') AS empty_by_hand
FROM (VALUES ('owner', '{}'::text[]), ('account', '{owner}'), ('contact', '{account}'), ('deal', '{account,contact}'), ('line', '{deal}')) v (t, parents) \gset
CALL hierroll.create_pipeline('origin.bench', 'origin', 'piped');
CALL hierroll.add_object('origin.bench', 'line', NULL, with_parents => true);
CALL hierroll.build_pipeline('origin.bench');
CALL bench.time('pipeline of five tables without keys: new rows', :'ours',
                before => format(:'empty', 'piped') || '; DROP TABLE IF EXISTS origin.bench_copied_rows',
                sql => :'by_hand', before_sql => :'empty_by_hand');
CALL bench.report('pipeline of five tables without keys: new rows', against => 'SQL', at_most => 1.3);
CALL bench.agree('pipeline without keys', format(:'checksum', 'piped'), format(:'checksum', 'origin'));
CALL bench.agree('copy by hand without keys', format(:'checksum', 'by_hand'), format(:'checksum', 'origin'));

CALL hierroll.drop_pipeline('origin.bench');
DROP SCHEMA origin, by_hand, piped CASCADE;
