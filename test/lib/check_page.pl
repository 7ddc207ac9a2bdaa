# Runs a manual page's SQL examples, in order, in one psql session on a new database.
#
# A "text" block straight after an "sql" block is the output that psql must print, errors
# included; any other block must succeed. A block under "<!-- not run: why -->" is left out.
use strict;
use warnings;
use IPC::Run qw(run);

my $page = shift;
my $markdown = do { local (@ARGV, $/) = $page; <> };
my $marker = '--next example--';
my @examples;

while ($markdown =~ /(<!-- not run:[^\n]*-->\n)?^```sql\n(.*?)^```\n(?:\n?```text\n(.*?)^```\n)?/msg)
{
	push @examples, { sql => $2, expected => $3 } unless $1;
}

sub psql
{
	my ($database, $script) = @_;
	run [ qw(psql -X -q -d), $database ], '<', \$script, '>&', \my $output
	  or die "psql failed\n";
	return $output;
}

# Trailing blanks do not survive editors.
sub trimmed
{
	return $_[0] =~ s/ +$//mgr =~ s/\n+/\n/gr =~ s/\A\n//r;
}

psql('postgres', 'DROP DATABASE IF EXISTS manual; CREATE DATABASE manual;');
psql('manual', 'CREATE EXTENSION hierroll;') unless $markdown =~ /^CREATE EXTENSION hierroll;/m;
local $ENV{PGCLIENTENCODING} = 'UTF8';
my @outputs = split /^$marker\n/m,
  psql('manual', join '', map { "$_->{sql}\\warn $marker\n" } @examples), -1;

my $wrong = 0;
for my $example (@examples)
{
	my $output = trimmed(shift(@outputs) // "ERROR: not reached\n");
	next
	  if defined $example->{expected}
	  ? $output eq trimmed($example->{expected})
	  : $output !~ /\bERROR:|\berror:|^invalid command/m;
	print "In $page:\n$example->{sql}\nprinted:\n$output\n";
	$wrong++;
}
exit($wrong > 0);
