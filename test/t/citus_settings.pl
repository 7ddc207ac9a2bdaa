# An expression that depends on the time zone is never part of a query on a Citus table, whose workers
# have their own. Citus itself is not run: a stand-in for its catalog lists the tables, and the
# server's log shows each statement that they would be sent.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $node = start_server('citus_settings',
	settings => "session_preload_libraries = auto_explain\nauto_explain.log_min_duration = 0\nauto_explain.log_nested_statements = on\ntimezone = UTC");

# The second sale is in January in UTC, and in February in Tokyo. So is the start of node 3.
$node->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE TABLE team (id int PRIMARY KEY, parent int, since timestamptz);
	INSERT INTO team VALUES (1, NULL, '2020-01-01Z'), (2, 1, '2020-01-01Z'), (3, 1, '2025-01-31 20:00Z');
	CREATE TABLE sale (id int, team int, at timestamptz, amount int, note text);
	INSERT INTO sale VALUES (1, 2, '2025-01-10Z', 100, 'won'), (2, 2, '2025-01-31 20:00Z', 20, 'won'), (3, 2, '2025-01-10Z', 3, 'lost');
	CREATE VIEW sale_view AS TABLE sale;
	SET allow_system_table_mods = on;
	CREATE TABLE pg_catalog.pg_dist_partition AS SELECT unnest('{team,sale}'::regclass[]) AS logicalrelid;
	SET TimeZone = 'Asia/Tokyo';
	CALL hierroll.create_hierarchy('h', 'team', parent => 'parent', node_filter => $$date_trunc('month', since)::date < '2025-02-01'$$);
	CALL hierroll.add_measure('h', 'm', 'sale', 'amount', 'team', fact_filter => $$note = 'won'$$,
	                          group_by => $$date_trunc('month', at)::date AS month$$)});

# Returns the statements that read one of the two tables.
sub gives
{
	my ($sql, $expected, $what) = @_;
	my $offset = -s $node->logfile;
	is($node->safe_psql('postgres', $sql), $expected, $what);
	my @sent = grep { /public\.(team|sale)/ } slurp_file($node->logfile, $offset) =~ /Query Text: (.*)/g;
	ok(@sent && !grep({ /date_trunc/ } @sent), 'and the workers get no date_trunc');
	return "@sent";
}

my $sent = gives(q{CALL hierroll.refresh('h'); SELECT node_id, month, total_value FROM h_m WHERE node_id = 1 ORDER BY 2; SELECT count(*) FROM h_node},
	"1|2025-01-01|100\n1|2025-02-01|20\n2", "a refresh goes by the hierarchy's time zone");
like($sent, qr/FROM public\.sale fact WHERE \(note = 'won'\)/, 'a filter that needs no setting stays with the workers');
gives(q{SELECT value, fact->>'note' FROM hierroll.drill('h', 'm', 1, '{2025-02-01}')}, '20|won', 'so does drill');
gives(q{SELECT facts FROM hierroll.reconcile('h', 'm', '{2025-01-01}') WHERE bucket = 'placed'}, '1', 'so does reconcile');
for my $facts (qw(sale sale_view))
{
	gives(qq{SET TimeZone = 'Asia/Tokyo';
		SELECT total_value FROM hierroll.rollup('team', '$facts', 'amount', 'team', parent => 'parent', fact_id => 'id',
			fact_filter => \$\$date_trunc('month', at) = '2025-01-01'\$\$) WHERE node_id = '1'},
		'103', "rollup of $facts goes by the session's");
}

done_testing();
