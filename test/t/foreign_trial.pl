# The trial of docs/managed-services.md: hierroll reads, through postgres_fdw and as a role that may
# only read, the tables of a database that lacks the extension.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $server = start_server('both');
$server->safe_psql('postgres', 'CREATE DATABASE app; CREATE ROLE regress_reader LOGIN');
$server->safe_psql('app', "\\i examples/sales.sql\nGRANT SELECT ON territory, deal TO regress_reader");

# The page's own statements run, with this server's address in them.
my ($trial) = slurp_file('docs/managed-services.md') =~ /^```sql\n(CREATE EXTENSION postgres_fdw.*?)^```/ms;
$trial =~ s/host '[^']*'/host '@{[ $server->host ]}', port '@{[ $server->port ]}'/ or die 'the page names no host';
$trial =~ s/user '[^']*'/user 'regress_reader'/;
$server->safe_psql('postgres', "CREATE EXTENSION hierroll; $trial");

my $stored = 'SELECT total_value FROM sales_summary WHERE node_id = 1';
my $expected = 'SELECT sum(amount) FROM deal WHERE territory_id IS NOT NULL';
is($server->safe_psql('postgres', $stored), $server->safe_psql('app', $expected), 'the total of the other database');

$server->safe_psql('app', 'UPDATE deal SET amount = amount + 0.01');
is( $server->safe_psql('postgres', "CALL hierroll.refresh('sales'); $stored"),
	$server->safe_psql('app', $expected),
	'a refresh reads it again');

done_testing();
