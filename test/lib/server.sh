# shellcheck shell=bash
# Builds hierroll and runs throwaway servers from a private copy of PostgreSQL's tree.
# Sourced by every script that needs a server; call `prepare` first.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PG_CONFIG=${PG_CONFIG:-pg_config}

# The caller's connection settings and make flags must not reach the private server or build.
for variable in $(compgen -e | grep '^PG[A-Z]'); do unset "$variable"; done
unset MAKEFLAGS MAKELEVEL MFLAGS

# A slow machine must not add progress notices to a test's output. Nor must an automatic ANALYZE, in
# any database, run beside a refresh that resumes logging: any other transaction makes the next one full.
# shellcheck disable=SC2034 # The scripts that start test servers use this.
steady_settings=(hierroll.progress_interval=0 autovacuum=off)

die() {
	echo "$*" >&2
	exit 1
}

install_packages() {
	local sudo=()
	command -v apt-get >/dev/null || die "Please install these packages, or your system's equivalents: $*"
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	echo "Installing $*"
	"${sudo[@]}" apt-get update -qq
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need_command COMMAND PACKAGE...
need_command() {
	command -v "$1" >/dev/null || install_packages "${@:2}"
}

is_debian_build() {
	[[ $("$PG_CONFIG" --bindir) == /usr/lib/postgresql/* ]]
}

is_conda_build() {
	[ -d "$("$PG_CONFIG" --bindir)/../conda-meta" ]
}

need_postgresql() {
	need_command make make
	need_command "${CC:-gcc}" gcc libc6-dev
	# Debian's pg_config is a wrapper, which can be there and still lack what it wraps.
	if ! "$PG_CONFIG" --version &>/dev/null; then
		[ "$PG_CONFIG" = pg_config ] || die "PG_CONFIG names no working program: $PG_CONFIG"
		install_packages postgresql libpq-dev
	fi
	major=$("$PG_CONFIG" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')
	[ -x "$("$PG_CONFIG" --bindir)/initdb" ] || install_packages "postgresql-$major"
	[ -f "$("$PG_CONFIG" --includedir-server)/postgres.h" ] || install_packages "postgresql-server-dev-$major"
}

# PostgreSQL refuses to run as root.
as_server_user() {
	if [ "$(id -u)" = 0 ]; then
		HOME=$scratch setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
	else
		"$@"
	fi
}

give_to_server_user() {
	[ "$(id -u)" != 0 ] || chown -hR nobody "$@"
}

# Links PostgreSQL's tree under $scratch/install, and sets $bindir. A program finds the tree
# from its own real path, so the programs are copied.
copy_postgresql() {
	local kind dir program
	for kind in bindir sharedir pkglibdir libdir; do
		dir=$("$PG_CONFIG" --$kind)
		[ "$kind" != libdir ] || ! is_debian_build || continue
		mkdir -p "$scratch/install$dir"
		cp -Rsn "$dir/." "$scratch/install$dir"
	done
	# Installing must not write through a link to a copy that the system has.
	find "$scratch/install" -type l -name 'hierroll*' -delete
	dir=$("$PG_CONFIG" --bindir)
	bindir=$scratch/install$dir
	for program in postgres initdb pg_ctl pg_config pg_upgrade; do
		cp --remove-destination "$dir/$program" "$bindir"
	done
	[[ $("$bindir/pg_config" --sharedir) == "$scratch"/* ]] || move_compiled_paths "$bindir"/{postgres,initdb}
}

# conda writes its prefix into padded strings in the programs, after which they no longer look
# beside themselves. Do the same to our copies.
move_compiled_paths() {
	SHARE=$("$PG_CONFIG" --sharedir) LIB=$("$PG_CONFIG" --pkglibdir) COPY=$scratch/install \
		perl -0777 -pi -e '$n = length $ENV{COPY};
			s/(?<=\0)(\Q$ENV{SHARE}\E|\Q$ENV{LIB}\E)\0{$n}(?=\0)/$ENV{COPY}$1/g' "$@"
}

# conda-forge builds with a newer GCC and an older glibc than the system may have. Its flags hold
# one that GCC knows only from version 14, and its headers include one that glibc has dropped.
conda_cflags() {
	echo "$("$PG_CONFIG" --cflags | sed 's/ -Wmissing-variable-declarations//') -idirafter $root/test/lib/conda"
}

# Each server version and set of flags has its own build directory, of links to the sources.
build_extension() {
	local flags=(PG_CONFIG="$PG_CONFIG" CC="${CC:-gcc}" COPT="${COPT:-}")
	! is_conda_build || flags+=(CFLAGS="$(conda_cflags) ${COPT:-}")
	build=$root/build/pg$major-$({ "$PG_CONFIG" --bindir --version && echo "${flags[*]:1}"; } | cksum | cut -d' ' -f1)
	mkdir -p "$build/sql"
	find "$build" -type l -delete
	cp -Rsn "$root"/{Makefile,hierroll.control,src} "$build"
	cp -Rsn "$root/sql/extension" "$build/sql"
	find "$build" -type l \( -name '*.[od]' -o -name 'hierroll--*' \) -delete
	rm -f "$build"/hierroll.so "$build"/sql/extension/hierroll--*
	make -s -C "$build" -j"$(getconf _NPROCESSORS_ONLN)" "${flags[@]}"
}

install_extension() {
	build_extension
	make -s -C "$build" PG_CONFIG="$PG_CONFIG" DESTDIR="$scratch/install" install
}

# start_server NAME [SETTING=VALUE...]: starts it on a socket in its own directory, and points
# PGHOST there.
start_server() {
	local home=$scratch/$1 setting
	as_server_user mkdir -p "$home"
	as_server_user "$bindir/initdb" -D "$home/data" -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null
	for setting in "listen_addresses=" "unix_socket_directories=$home" fsync=off "${@:2}"; do
		echo "${setting%%=*} = '${setting#*=}'" >>"$home/data/postgresql.conf"
	done
	as_server_user "$bindir/pg_ctl" -D "$home/data" -l "$home/log" -s -w start || die "$(cat "$home/log")"
	export PGHOST=$home PGUSER=postgres PGDATABASE=postgres
}

# Stops every server under $scratch, and removes it. No failure or second signal may cut this short.
clean_up() {
	local pid_file
	set +e
	trap '' HUP INT PIPE TERM
	cd / || return
	find "$scratch" -name install -prune -o -name postmaster.pid -print 2>/dev/null | while read -r pid_file; do
		as_server_user "$bindir/pg_ctl" -D "$(dirname "$pid_file")" -m immediate -s stop
	done
	rm -rf "$scratch"
}

# A shell runs no EXIT trap when it is killed outright, or when it replaces itself with its last
# command, as bash 5.2 does in $(a_function). This watcher, in a process group of its own, then
# cleans up in its place.
clean_up_after() {
	(
		set -m
		while [ -d "$scratch" ]; do
			sleep 1
			kill -0 "$1" || { clean_up; break; }
		done &
	) </dev/null &>/dev/null
}

# Leaves the shell in $scratch, with the private programs first on PATH.
make_scratch() {
	# TMPDIR is not used, since the server's user must reach this and a socket's path must be short.
	scratch=$(mktemp -d "${SCRATCH_PARENT:-/tmp}/hierroll.XXXXXX")
	bindir=$scratch/install$("$PG_CONFIG" --bindir)
	trap clean_up EXIT
	trap 'exit 130' HUP INT TERM
	clean_up_after $BASHPID
	umask 022
	copy_postgresql
	[ "$(id -u)" != 0 ] || chown nobody "$scratch"
	PG_CONFIG=$(realpath -s "$(command -v "$PG_CONFIG")")
	export PATH=$bindir:$PATH
	cd "$scratch" || exit
}

prepare() {
	need_postgresql
	make_scratch
	install_extension
}
