EXTENSION = openhouse
EXTVERSION = 1.0

MODULE_big = openhouse
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c src/api/*/*.c))
DATA_built = build/openhouse--$(EXTVERSION).sql
EXTRA_CLEAN = $(OBJS:.o=.d)

LIBRARIES = json-c libmicrohttpd libcrypto zlib
PG_CPPFLAGS = -Isrc -MMD -MP $(shell pkg-config --cflags $(LIBRARIES))
SHLIB_LINK = -Wl,--version-script=src/exports.map $(shell pkg-config --libs $(LIBRARIES))
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
-include $(OBJS:.o=.d)

$(DATA_built): $(sort $(wildcard sql/install/*.sql))
	mkdir -p $(@D)
	cat $^ >$@
