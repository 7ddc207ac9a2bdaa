EXTENSION = hierroll
EXTVERSION = 0.2.0

# The files that match, named from the top of the source tree, which may not be the build directory.
top := $(dir $(firstword $(MAKEFILE_LIST)))
matching = $(sort $(patsubst $(top)%,%,$(wildcard $(addprefix $(top),$(1)))))

MODULE_big = hierroll
OBJS := $(patsubst %.c,%.o,$(call matching,src/*.c src/*/*.c src/*/*/*.c src/*/*/*/*.c))
# Each script is its parts, joined in the order of their names.
FRESH_SCRIPT = sql/extension/hierroll--$(EXTVERSION).sql
UPDATES = $(notdir $(call matching,sql/extension/updates/*))
DATA_built = $(FRESH_SCRIPT) $(UPDATES:%=sql/extension/hierroll--%.sql)

REGRESS = $(basename $(notdir $(call matching,sql/*.sql)))
REGRESS_OPTS = --load-extension=hierroll --encoding=UTF8 --no-locale
ISOLATION = $(basename $(notdir $(call matching,test/specs/*.spec)))
ISOLATION_OPTS = --load-extension=hierroll --inputdir=$(top)test

PG_CPPFLAGS = -DHIERROLL_VERSION='"$(EXTVERSION)"' -I$(top)src
PG_CFLAGS = -MMD -MP
# PostgreSQL hides a module's symbols by itself only from version 16.
PG_CPPFLAGS += -DPGDLLEXPORT='__attribute__((visibility("default")))'
PG_CFLAGS += -fvisibility=hidden
EXTRA_CLEAN = $(OBJS:.o=.d) build

PG_CONFIG ?= pg_config

# These goals install PostgreSQL if it is missing, so they cannot need PGXS.
STANDALONE = demo psql test soak lint fuzz bench bench-scale dist deb

ifneq ($(filter-out $(STANDALONE),$(or $(MAKECMDGOALS),all)),)
# Bitcode would inline calls of hidden symbols into queries, and needs clang to build.
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
-include $(OBJS:.o=.d)

$(FRESH_SCRIPT): $(call matching,sql/extension/[0-9]*.sql)
	cat $^ > $@

.SECONDEXPANSION:
$(UPDATES:%=sql/extension/hierroll--%.sql): sql/extension/hierroll--%.sql: \
		$$(call matching,sql/extension/updates/$$*/[0-9]*.sql) sql/extension/99_catalog.sql
	cat $^ > $@

# These hold the version.
src/pg/version.o src/rollup/parallel.o: Makefile

ifdef VPATH
$(shell mkdir -p $(dir $(OBJS) $(DATA_built)))
endif
endif

export PG_CONFIG
.PHONY: $(STANDALONE)

demo:
	@test/demo

psql:
	@test/psql

test:
	@test/run $(TESTS)

SOAK_SECONDS ?= 1200
SOAK_SEED ?= 1
soak:
	@SOAK_SECONDS=$(SOAK_SECONDS) SOAK_SEED=$(SOAK_SEED) test/run test/t/maintenance.pl
	@sed -n 's/^# //p' build/results/test_t_maintenance.pl.log

lint:
	@test/lint

fuzz:
	@test/fuzz/run

bench:
	@bench/run $(CASES)

bench-scale:
	@bench/scale

dist:
	@packaging/dist $(EXTVERSION)

deb:
	@packaging/deb $(EXTVERSION)
