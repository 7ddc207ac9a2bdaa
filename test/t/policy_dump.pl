# Views follow policies after a restore in any order, and a role that could dump still can.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $node = start_server('policy_dump');
my $dir = PostgreSQL::Test::Utils::tempdir;

$node->safe_psql('postgres', 'CREATE DATABASE original');
$node->safe_psql(
	'original', q{
	CREATE ROLE ana; CREATE ROLE granted LOGIN; CREATE ROLE reads_all LOGIN IN ROLE pg_read_all_data;
	CREATE EXTENSION hierroll;
	ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO granted;
	CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 1)) v (id, parent);
	CREATE TABLE f AS SELECT id AS node, 10 AS amount, 1 AS kind FROM n;
	ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ana;
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent');
	CALL hierroll.add_measure('h', 'mean', 'f', 'amount', 'node', aggregate => 'avg');
	CALL hierroll.add_measure('h', 'kinds', 'f', 'amount', 'node', group_by => 'kind');
	CALL hierroll.track_changes('h');
	CALL hierroll.refresh('h')});
$node->command_ok([ 'pg_dump', '-d', 'original', '-f', "$dir/$_", '-U', $_ ], "role $_ dumps") for qw(granted reads_all);

$node->safe_psql(
	'original', q{
	ALTER TABLE h_node ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON h_node USING (node_id > 1);
	ALTER TABLE h_summary ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON h_summary USING (node_id < 3);
	ALTER VIEW h_kinds_report SET (security_invoker = false)});
$node->command_ok([ 'pg_dump', '-d', 'original', '-Fc', '-f', "$dir/secured" ], 'dump');

# An earlier release left the views and state tables open.
$node->safe_psql(
	'original', q{
	ALTER EVENT TRIGGER hierroll_secure_after_ddl DISABLE;
	ALTER VIEW h_report RESET (security_invoker); ALTER VIEW h_ancestry RESET (security_invoker);
	ALTER TABLE h_summary_tally DISABLE ROW LEVEL SECURITY; ALTER TABLE h_kinds_tally DISABLE ROW LEVEL SECURITY});
$node->command_ok([ 'pg_dump', '-d', 'original', '-Fc', '-f', "$dir/open" ], 'dump');

my $counts = 'SET ROLE reads_all; SELECT ' . join ', ',
  map { "(SELECT count(*) FROM h_$_)" } qw(report ancestry kinds_report summary_tally kinds_tally);

for my $dump (qw(secured open))
{
	my ($contents) = run_command([ 'pg_restore', '-l', "$dir/$dump" ]);
	my $catalog = join '', $contents =~ /^.* TABLE DATA hierroll .*\n/mg;
	$contents =~ s/^.* TABLE DATA hierroll .*\n//mg;
	append_to_file("$dir/$dump.list", $contents . $catalog);

	my %options = (serial => [], parallel => [ '-j', 8 ], catalog_last => [ '-L', "$dir/$dump.list" ]);
	for my $way (sort keys %options)
	{
		my $copy = "${dump}_$way";
		$node->safe_psql('postgres', "CREATE DATABASE $copy");
		my (undef, $errors) = run_command([ 'pg_restore', '-d', $node->connstr($copy), @{ $options{$way} }, "$dir/$dump" ]);
		is($errors, '', "$copy: restore");
		is($node->safe_psql($copy, $counts), '1|2|3|0|0', "$copy: the policies hold, but for the exempt view");
		$node->safe_psql($copy, join ';', map { "ALTER TABLE h_$_ DISABLE ROW LEVEL SECURITY" } qw(node summary));
		is( $node->safe_psql($copy, 'REVOKE ALL ON h_node FROM ana; SET ROLE ana; SELECT count(*) FROM h_report'),
			3, "$copy: without them a grant on the view is enough");
	}
}

# A schema that is restored in place is guarded before any refresh has recorded its new relations.
$node->command_ok([ 'pg_dump', '-d', 'open_serial', '-n', 'public', '--clean', '-f', "$dir/schema" ], 'dump one schema');
$node->command_ok([ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-d', 'open_serial', '-f', "$dir/schema" ], 'restore it');
$node->safe_psql('open_serial', 'ALTER TABLE h_summary ENABLE ROW LEVEL SECURITY');
is($node->safe_psql('open_serial', $counts), '2|5|3|0|0', 'in place: a new policy holds');

done_testing();
