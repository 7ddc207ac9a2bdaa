# The reports work on a read-only standby, here in a database that is not UTF-8.
use strict;
use warnings;
use Servers qw(start_server start_standby);
use Test::More;

my $primary = start_server('report_primary', allows_streaming => 1, extra => [ '--encoding=LATIN1', '--no-locale' ]);
$primary->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL, 'top', 2), (2, 1, chr(233), 5)) v (id, parent, name, amount);
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent', 'name');
	CALL hierroll.add_measure('h', 'm', 'n', 'amount', 'id');
	CALL hierroll.refresh('h')});
my $standby = start_standby($primary);

my %answers = (
	q{hierroll.is_ancestor('h', 1, 2)} => 't',
	q{min(left(node, 2)) FROM hierroll.tree('h', 'm')} => '`-',
	q{hierroll.chart('h', 'm') LIKE '%>&#233;: 5 (%'} => 't',
	q{sum(value) FROM hierroll.reconcile('h', 'm')} => '7',
	q{value FROM hierroll.drill('h', 'm', 2)} => '5');
is($standby->safe_psql('postgres', "SELECT $_"), $answers{$_}, $_) for sort keys %answers;
like(($standby->psql('postgres', q{CALL hierroll.refresh('h')}))[2], qr/read-only/, 'no refresh');

done_testing();
