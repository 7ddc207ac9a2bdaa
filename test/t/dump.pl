# Stored hierarchies survive pg_dump and restore, and their tables survive DROP EXTENSION.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $node = start_server('dump');
my $dir = PostgreSQL::Test::Utils::tempdir;

sub as_owner
{
	my ($database, $sql) = @_;
	return $node->safe_psql($database, "SET ROLE analyst; $sql");
}

$node->safe_psql('postgres', 'CREATE ROLE analyst LOGIN; CREATE DATABASE original OWNER analyst');
$node->safe_psql('original', 'CREATE EXTENSION hierroll');
as_owner(
	'original', q{
	CREATE SCHEMA "Fin ance";
	SET search_path = "Fin ance";
	CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n);
	CREATE TABLE f (node int REFERENCES n, amount int, month int);
	INSERT INTO n VALUES (1, NULL), (2, 1);
	INSERT INTO f VALUES (2, 3, 1);
	CREATE FUNCTION same(int) RETURNS int IMMUTABLE RETURN $1;
	CALL hierroll.create_hierarchy('h', 'n');
	CALL hierroll.add_measure('h', 'total', 'f', 'same(amount)');
	CALL hierroll.add_measure('h', 'monthly', 'f', 'amount', group_by => 'month');
	CALL hierroll.add_measure('h', 'balance', 'f', 'amount', fact_time => 'make_date(2025, month, 1)', every => 'quarter',
	                          over_time => 'running', fiscal_year_starts => 2, through => '2025-03-01');
	CALL hierroll.refresh('h');
	CALL hierroll.create_hierarchy('broken', 'n');
	DROP TABLE broken_summary CASCADE;
	CREATE TABLE broken_summary ()});

sub dump_as
{
	my ($file, @options) = @_;
	$node->command_ok([ 'pg_dump', '-d', 'original', '-f', "$dir/$file", @options ], "dump $file");
	return "$dir/$file";
}

my $plain = dump_as('plain.sql', '-U', 'analyst');
my $custom = dump_as('custom.dump', '-Fc');
my %restore = (
	plain => [ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', $plain, '-d' ],
	parallel => [ 'pg_restore', '--exit-on-error', '-j', '4', $custom, '-d' ]);

# A parallel restore may load the extension's tables in any order, so try the worst.
my ($contents) = run_command([ 'pg_restore', '-l', $custom ]);
my @catalog = $contents =~ /^.* TABLE DATA hierroll .*\n/mg;
$contents =~ s/^.* TABLE DATA hierroll .*\n/pop @catalog/mge;
append_to_file("$dir/reversed", $contents);
$restore{reversed} = [ 'pg_restore', '--exit-on-error', '-L', "$dir/reversed", $custom, '-d' ];

my $definitions = 'TABLE hierroll.hierarchies ORDER BY 1; TABLE hierroll.measures ORDER BY 1, 2';

for my $copy (sort keys %restore)
{
	$node->safe_psql('postgres', "CREATE DATABASE $copy OWNER analyst");
	$node->command_ok([ @{ $restore{$copy} }, $copy ], "$copy: restore");
	is(as_owner($copy, $definitions), as_owner('original', $definitions), "$copy: same definitions");
	is( as_owner(
			$copy, q{
			INSERT INTO "Fin ance".f VALUES (2, 5, 1);
			CALL hierroll.refresh('h');
			SELECT total_value FROM "Fin ance".h_report WHERE node_id = 1;
			SELECT balance FROM "Fin ance".h_balance_wide WHERE node_id = 1 AND period = '2025-02-01';
			SELECT total_value FROM hierroll.tree('h', 'monthly', 1, 0, '{1}')}),
		"8\n8\n8",
		"$copy: the totals rise by 5");
	is( as_owner(
			$copy, q{
			CALL hierroll.create_hierarchy('another', '"Fin ance".n');
			CALL hierroll.drop_hierarchy('h');
			CALL hierroll.drop_hierarchy('broken');
			SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
			WHERE relnamespace = '"Fin ance"'::regnamespace AND relkind IN ('r', 'v')}),
		'broken_summary f n',
		"$copy: a hierarchy still knows which tables it made");
}

$node->safe_psql('postgres', 'CREATE DATABASE occupied');
$node->safe_psql(
	'occupied', q{
	CREATE EXTENSION hierroll;
	CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n);
	CALL hierroll.create_hierarchy('resident', 'n')});
$node->command_ok([ 'psql', '-Xq', '-f', $plain, 'occupied' ], 'restore beside another hierarchy');
is($node->safe_psql('occupied', 'SELECT DISTINCT hierarchy FROM hierroll.measures'),
	'h', 'the measures stay with their own');

is( $node->safe_psql(
		'original', 'DROP EXTENSION hierroll; SELECT total_value FROM "Fin ance".h_report WHERE node_id = 1'),
	'3',
	'DROP EXTENSION leaves the tables and views');

# As on another server, which does not have the role.
$node->safe_psql('postgres', 'ALTER ROLE analyst RENAME TO newcomer; CREATE DATABASE elsewhere');
$node->command_ok([ 'pg_restore', '--exit-on-error', '--no-owner', '-d', 'elsewhere', $custom ],
	'restore without the owner');
my (undef, undef, $error) = $node->psql('elsewhere', q{CALL hierroll.refresh('h')});
like($error, qr/no longer exists.*set_owner/s, 'a missing owner is an error that says what to do');
is( $node->safe_psql(
		'elsewhere', q{
		CALL hierroll.set_owner('h', current_user::regrole);
		CALL hierroll.refresh('h');
		SELECT count(*) FROM hierroll.runs}),
	'1',
	'and that mends it');

done_testing();
