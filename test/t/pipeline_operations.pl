# A pipeline through postgres_fdw, dump and restore, a cancelled run, and pg_cron.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server has_cron preload_cron);
use Test::More;

my $node = start_server('pipeline');

sub sql
{
	my ($database, $sql) = @_;
	return $node->safe_psql($database, "SET ROLE copier; $sql");
}

sub create_crm
{
	my ($database, $schema, $first_id, $with_rows) = @_;
	return sql($database,
		"\\set schema $schema \\set first_id $first_id \\set with_rows $with_rows\n\\i test/lib/crm.sql");
}

sub business
{
	my ($database, $schema) = @_;
	return sql($database, "SELECT * FROM $schema.business ORDER BY 1, 2");
}

$node->safe_psql('postgres',
	'CREATE ROLE copier LOGIN; CREATE DATABASE production OWNER copier; CREATE DATABASE sandbox OWNER copier');
create_crm('production', 'live', 1, 'true');
create_crm('sandbox', 'box', 2, 'false');
$node->safe_psql('sandbox', qq{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER production FOREIGN DATA WRAPPER postgres_fdw
		OPTIONS (host '@{[ $node->host ]}', port '@{[ $node->port ]}', dbname 'production');
	CREATE USER MAPPING FOR copier SERVER production OPTIONS (password_required 'false');
	GRANT USAGE ON FOREIGN SERVER production TO copier});
sql('sandbox', q{
	CREATE SCHEMA live;
	CREATE TYPE live.tier AS ENUM ('gold', 'silver');
	IMPORT FOREIGN SCHEMA live FROM SERVER production INTO live;
	CALL hierroll.create_pipeline('box.seed', 'live', 'box');
	CALL hierroll.add_object('box.seed', 'delivery', 'number', with_parents => true);
	CALL hierroll.add_object('box.seed', 'account_tag', 'account_id, tag_id', with_parents => true);
	CALL hierroll.add_object('box.seed', 'product', 'maker, sku');
	CALL hierroll.build_pipeline('box.seed');
	CALL hierroll.set_mapping('box.seed', 'product', 'price', 'NULLIF(price, 0)');
	CALL hierroll.run_pipeline('box.seed')});
is(business('sandbox', 'box'), business('production', 'live'), 'copies every row and reference from foreign tables');

my $offset = -s $node->logfile;
sql('sandbox', q{
	BEGIN;
	CALL hierroll.create_pipeline('box.one', 'live', 'box');
	CALL hierroll.add_object('box.one', 'account', 'number', criteria => 'id = 3', cascade_criteria => true);
	CALL hierroll.add_object('box.one', 'contact', 'email', with_parents => true);
	CALL hierroll.build_pipeline('box.one');
	CALL hierroll.run_pipeline('box.one');
	ROLLBACK});
my @fetches = slurp_file($node->logfile, $offset) =~ /account_id FROM live\.contact(.*)/g;
like($fetches[0], qr/WHERE \(\(account_id = ANY \('\{3\}'/, "asks the other server for one parent's children");
is(scalar(grep { !/WHERE/ } @fetches), 0, 'and never for all of them');

my $plan = 'SELECT pipeline, sequence, name, field_mappings FROM hierroll.executables';
my $written = 'SELECT sum(inserted + updated) FROM hierroll.executables';
my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
$node->command_ok([ qw(pg_dump -Fc -f), $dump, 'sandbox' ], 'dumps');
$node->command_ok([ qw(pg_restore --exit-on-error -d postgres), $dump ], 'restores');
is(sql('postgres', $plan), sql('sandbox', $plan), 'keeps its executables');
sql('production', q{INSERT INTO live.contact (email, account_id) VALUES ('late', 3)});
is(sql('postgres', "CALL hierroll.run_pipeline('box.seed'); $written"), '1', 'runs after a restore, with no build');
is(business('postgres', 'box'), business('production', 'live'), 'and gets the new row right');

# The memory of which row became which is dumped by the owner, who is no superuser.
sql('production', q{CREATE TABLE live.memo AS SELECT id, 'memo ' || id AS body FROM generate_series(1, 3) id});
sql('sandbox', q{
	IMPORT FOREIGN SCHEMA live LIMIT TO (memo) FROM SERVER production INTO live;
	CREATE TABLE box.memo (id serial PRIMARY KEY, body text);
	INSERT INTO box.memo (body) VALUES ('own');
	CALL hierroll.create_pipeline('box.memos', 'live', 'box');
	CALL hierroll.add_object('box.memos', 'memo', NULL);
	CALL hierroll.build_pipeline('box.memos');
	CALL hierroll.run_pipeline('box.memos')});
$node->command_ok([ qw(pg_dump -U copier -Fc -f), "$dump.plain", 'sandbox' ], 'a plain role dumps the memory');
$node->command_ok([ qw(pg_dump -Fc -f), $dump, 'sandbox' ], 'as does a superuser');
$node->safe_psql('postgres', 'CREATE DATABASE restored OWNER copier');
$node->command_ok([ qw(pg_restore --exit-on-error -d restored), $dump ], 'restores the memory');
sql('production', q{UPDATE live.memo SET body = 'changed' WHERE id = 1});
is(sql('restored', q{CALL hierroll.run_pipeline('box.memos'); SELECT string_agg(body, ', ' ORDER BY id) FROM box.memo}),
	'own, changed, memo 2, memo 3', 'and then updates the rows that it copied');

sql('sandbox', q{
	DELETE FROM box.memo WHERE id = 4;
	SELECT setval('box.memo_id_seq', 3);
	INSERT INTO box.memo (body) VALUES ('own too')});
$node->command_ok([ qw(pg_dump -Fc -f), $dump, 'sandbox' ], 'dumps a row that has taken the id of a copy');
$node->safe_psql('postgres', 'CREATE DATABASE reused OWNER copier');
$node->command_ok([ qw(pg_restore --exit-on-error -d reused), $dump ], 'and restores it');
my (undef, undef, $refusal) = $node->psql('reused', q{SET ROLE copier; CALL hierroll.run_pipeline('box.memos')});
like($refusal, qr/1 changed since the last run, with target_id '4'/, 'only that row is in doubt');
is( sql('reused', q{
		UPDATE box.memos_copied_rows SET is_copy = false;
		CALL hierroll.run_pipeline('box.memos');
		SELECT string_agg(body, ', ' ORDER BY id) FROM box.memo}),
	'own, changed, memo 2, own too, memo 3', 'and it is left alone');

is(sql('restored', q{CALL hierroll.drop_pipeline('box.memos'); SELECT to_regclass('box.memos_copied_rows') IS NULL}),
	't', 'the restored memory goes with the pipeline');

sql('sandbox', q{
	CREATE TABLE live.many AS SELECT generate_series(1, 10000) AS n;
	CREATE TABLE box.many (n int PRIMARY KEY);
	CALL hierroll.create_pipeline('box.slow', 'live', 'box');
	CALL hierroll.add_object('box.slow', 'many', 'n', criteria => $$n > 1 OR pg_sleep(0.01)::text = ''$$);
	CALL hierroll.build_pipeline('box.slow')});
my (undef, undef, $notices) = $node->psql('sandbox',
	q{SET ROLE copier; SET hierroll.progress_interval = 1; CALL hierroll.run_pipeline('box.slow')});
like($notices, qr/reading many, 4096 rows so far/, 'reports progress');
my (undef, undef, $error) = $node->psql('sandbox', q{
	SET ROLE copier;
	CALL hierroll.add_object('box.slow', 'many', 'n', name => 'slower', criteria => $$pg_sleep(1)::text = ''$$);
	SET statement_timeout = 200;
	SELECT * FROM hierroll.validate_pipeline('box.slow')});
like($error, qr/canceling statement/, 'a validation does not take a cancellation for a problem');

SKIP:
{
	skip 'pg_cron is not installed', 1 unless has_cron($node);
	preload_cron($node);
	$node->safe_psql('postgres', 'CREATE EXTENSION pg_cron; GRANT USAGE ON SCHEMA cron TO copier');
	sql('production', q{INSERT INTO live.tag (name) VALUES ('nightly')});
	sql('postgres', q{CALL hierroll.schedule('box.seed', '@reboot')});
	$node->restart;
	ok($node->poll_query_until('postgres', q{SELECT count(*) = 1 FROM box.tag WHERE name = 'nightly'}),
		'runs on schedule');
}

done_testing();
