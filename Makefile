EXTENSION = openhouse
EXTVERSION = 1.0

MODULE_big = openhouse
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c src/api/*/*.c))
DATA_built = build/openhouse--$(EXTVERSION).sql
EXTRA_CLEAN = $(OBJS:.o=.d) build

LIBRARIES = json-c libmicrohttpd libcrypto zlib
PG_CPPFLAGS = -Isrc -MMD -MP $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
SHLIB_LINK = -Wl,--version-script=src/exports.map $(shell pkg-config --libs $(LIBRARIES))
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifdef PGXS
include $(PGXS)
-include $(OBJS:.o=.d)
else
all install installcheck:
	$(error $(PG_CONFIG) finds no PGXS: run scripts/install-packages build, or set PG_CONFIG)
endif

$(DATA_built): $(sort $(wildcard sql/install/*.sql)) sql/install
	mkdir -p $(@D)
	cat $(filter %.sql,$^) >$@

# The rest works from a checkout, without "make install". See docs/development.md.

RUN_DIR ?= run
HTTP_PORT ?= 8181
export PG_CONFIG RUN_DIR HTTP_PORT PG_PORT

# What "make install" would install, for private clusters to load.
build/stage: $(MODULE_big)$(DLSUFFIX) $(DATA_built) $(EXTENSION).control
	rm -rf $@
	$(MAKE) -s install DESTDIR="$(CURDIR)/$@"

# A second make, because the first may have started before PGXS was installed.
stage:
	@scripts/install-packages build
	@$(MAKE) -s --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) build/stage

run: stage
	@python3 scripts/run.py start "$$RUN_DIR" --http-port "$$HTTP_PORT" $(PG_PORT:%=--pg-port %)

stop:
	@python3 scripts/run.py stop "$$RUN_DIR"

test: test-sql test-py

test-sql: stage
	@python3 scripts/regress.py $(if $(ACCEPT),--accept) $(TESTS)

test-py: stage
	@scripts/venv test pytest $(if $(K),-k "$(K)") $(or $(FILES),test --ignore=test/engines)

# Not REGRESS and ISOLATION, which would run all the tests in one database.
installcheck: test-installed
test-installed:
	@python3 scripts/regress.py --installed $(TESTS)

.PHONY: stage run stop test test-sql test-py test-installed
