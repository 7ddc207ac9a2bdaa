# live_total works on a standby: from the log that the primary wrote, or else from the sources.
use strict;
use warnings;
use Servers qw(start_server start_standby);
use Test::More;

my $primary = start_server('live_primary', allows_streaming => 1);
$primary->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
	CREATE TABLE fact (node int REFERENCES node, amount int);
	INSERT INTO node VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
	INSERT INTO fact VALUES (2, 20), (3, 300);
	CALL hierroll.create_hierarchy('org', 'node');
	CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', live => true);
	CALL hierroll.track_changes('org');
	CALL hierroll.refresh('org');

	CREATE ROLE regress_reader;
	GRANT SELECT ON org_summary TO regress_reader;
	ALTER TABLE org_summary ENABLE ROW LEVEL SECURITY;
	CREATE POLICY not_the_root ON org_summary USING (node_id > 1)});
my $standby = start_standby($primary);

my $totals = q{
	SELECT string_agg(total_value::text, ' ' ORDER BY n)
	FROM generate_series(1, 5) n, hierroll.live_total('org', 'amount', n);};
my $read_facts = q{SELECT pg_stat_get_xact_numscans('fact'::regclass) > 0;};

sub totals_after
{
	my ($change) = @_;
	$primary->safe_psql('postgres', $change);
	$primary->wait_for_catchup($standby);
	return $standby->safe_psql('postgres', "BEGIN; $totals $read_facts COMMIT");
}

is(totals_after('INSERT INTO fact VALUES (4, 4000)'), "4320 4020 300 4000\nf", 'a new fact, from the log');
is($standby->safe_psql('postgres', "SET ROLE regress_reader; $totals"), '4020 300 4000', 'under a policy');
like(totals_after('UPDATE node SET parent = 3 WHERE id = 4'), qr/^4320 20 4300 4000$/m, 'a move');
is(totals_after("CALL hierroll.refresh('org')"), "4320 20 4300 4000\nf", 'after a refresh');
is(totals_after('TRUNCATE fact; INSERT INTO fact VALUES (4, 1)'), "1 0 1 1\nt", 'from the sources');

done_testing();
