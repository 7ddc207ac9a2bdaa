# Dumps that part the tables from their definitions, binary copies of the catalog, and dropped schemas.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server has_cron preload_cron);
use Test::More;

my $node = start_server('partial_dumps');
my $dir = PostgreSQL::Test::Utils::tempdir;

sub sql
{
	my ($database, $sql) = @_;
	return $node->safe_psql($database, $sql);
}

sub copy_into
{
	my ($database, @options) = @_;
	$node->command_ok([ 'pg_dump', '-d', 'original', '-f', "$dir/dump.sql", @options ], "$database: dump");
	$node->command_ok([ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', "$dir/dump.sql", $database ], "$database: restore");
	return;
}

# The dataset is spelt as the object is, so it must be known before the source is looked for.
sub migration
{
	my ($replace) = @_;
	return qq{
	CALL hierroll.create_hierarchy('h', 'n', attributes => 'name', replace => $replace);
	CALL hierroll.add_measure('h', 'mean', 'f', 'v', aggregate => 'avg', replace => $replace);
	CALL hierroll.add_measure('h', 'by_g', 'f', 'v', group_by => 'g', replace => $replace);
	CALL hierroll.track_changes('h');
	CALL hierroll.import_definition('d', copy_flow('F', 'F', 'V'), replace => $replace);};
}

my $rows = q{INSERT INTO n VALUES (1, NULL, 'HQ'), (2, 1, 'East'); INSERT INTO f VALUES (2, 10, 'x');};
my @relations = ('h_node', 'h_summary', 'h_summary_tally', 'h_by_g', 'h_report', 'h_ancestry', 'h_by_g_report', '"F"');
sql('postgres', 'CREATE ROLE reader; CREATE DATABASE original');
sql('original', slurp_file('test/lib/copy_flow.sql') . q{
	CREATE EXTENSION hierroll;
	CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n, name text);
	CREATE TABLE f (n int REFERENCES n, v int, g text);} . $rows . migration('false') . q{
	CALL hierroll.refresh('h');
	CALL hierroll.run_definition('d');
	ALTER TABLE h_node ADD note text;
	ALTER TABLE h_by_g ADD note text;
	ALTER TABLE "F" ADD note text;
	UPDATE h_node SET note = 'mine';
	UPDATE h_by_g SET note = 'mine';
	GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader});

sub check_works
{
	my ($database, $notes) = @_;
	my $list = join ', ', map { "'$_'" } @relations;
	is( sql($database, qq{
		CALL hierroll.refresh('h');
		INSERT INTO f VALUES (1, 20, 'x');
		CALL hierroll.refresh('h');
		SELECT mode FROM hierroll.runs ORDER BY run DESC LIMIT 1;
		CALL hierroll.run_definition('d');
		SELECT round(total_value) FROM h_report WHERE node_id = 1;
		SELECT total_value FROM h_by_g_report WHERE node_id = 1;
		SELECT sum("V"), count(note) FROM "F";
		SELECT count(note) FROM (SELECT note FROM h_node UNION ALL SELECT note FROM h_by_g) s;
		SELECT count(*) FROM unnest(ARRAY[$list]) r WHERE has_table_privilege('reader', r, 'SELECT')}),
		"incremental\n15\n30\n30|0\n$notes\n8",
		"$database: works, and keeps added columns and grants");
	is( sql($database, q{
		CALL hierroll.create_hierarchy('h', 'n', levels => 1, replace => true);
		SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute
		WHERE attrelid = 'h_node'::regclass AND attnum > 10 AND NOT attisdropped;
		CALL hierroll.drop_hierarchy('h');
		CALL hierroll.drop_definition('d', drop_datasets => true);
		SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')}),
		"level_1 branch_start branch_end note\nf n",
		"$database: knows its own columns and relations");
	return;
}

for my $replace (qw(false true))
{
	sql('postgres', "CREATE DATABASE schema_only_$replace; CREATE DATABASE clean_$replace TEMPLATE original");
	copy_into("schema_only_$replace", '-s');
	sql("schema_only_$replace", $rows . migration($replace));
	check_works("schema_only_$replace", 0);

	copy_into("clean_$replace", '-n', 'public', '--clean', '--if-exists');
	sql("clean_$replace", migration($replace));
	check_works("clean_$replace", 4);
}

sql('postgres', 'CREATE DATABASE in_place TEMPLATE original; CREATE DATABASE tables; CREATE DATABASE bare');
copy_into('in_place', '-n', 'public', '--clean');
is(sql('in_place', q{SELECT hierroll.is_ancestor('h', 1, 2)}), 't', 'readers need no refresh after a restore in place');
sql('in_place', q{CALL hierroll.refresh('h')});
like(($node->psql('in_place', q{CALL hierroll.create_hierarchy('h', 'n')}))[2],
	qr/already exists/, 'once used, the definition holds its name again');
check_works('in_place', 4);

sql('tables', 'CREATE EXTENSION hierroll;' . slurp_file('test/lib/copy_flow.sql'));
copy_into('tables', '-t', 'public.*');
sql('tables', migration('false'));
check_works('tables', 4);

# This is the manual's way to take a tracked table to a database without the extension.
copy_into('bare', '-t', 'f', '--section=pre-data', '--section=data');
is(sql('bare', 'SELECT v FROM f'), 10, 'a tracked table can be restored without its triggers');

for my $table (qw(stored_object created_relation dataset_field))
{
	is( sql('original', qq{
		CREATE TEMP TABLE copied (LIKE hierroll.$table);
		COPY hierroll.$table TO '$dir/$table.bin' (FORMAT binary);
		COPY copied FROM '$dir/$table.bin' (FORMAT binary);
		SELECT array_agg(c::text ORDER BY c::text) = (SELECT array_agg(t::text ORDER BY t::text) FROM hierroll.$table t)
		FROM copied c}),
		't',
		"$table goes through a binary copy");
}

SKIP:
{
	skip 'pg_cron is not installed', 1 unless has_cron($node);
	preload_cron($node, "cron.database_name = 'original'", 'cron.use_background_workers = on');
	is( sql('original', q{
		CREATE EXTENSION pg_cron;
		CREATE SCHEMA mine AUTHORIZATION reader;
		CALL hierroll.create_pipeline('mine.p', 'public', 'public');
		CALL hierroll.schedule('mine.p', '0 3 1 1 *');
		CALL hierroll.schedule('h', '0 3 1 1 *');
		SET ROLE reader;
		DROP SCHEMA mine;
		RESET ROLE;
		SELECT command FROM cron.job}),
		q{CALL hierroll.refresh('public.h')},
		'a job goes with its schema, whoever drops that');
}

done_testing();
