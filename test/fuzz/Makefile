# The extension and the fuzz targets as one instrumented module.  Run from the top: "make fuzz".

CLANG ?= clang-14
PG_CONFIG ?= pg_config

SOURCES = $(wildcard src/*.c src/*/*.c src/api/*/*.c test/fuzz/*.c)
OBJS = $(SOURCES:%.c=build/fuzz/%.o)

FUZZ_CFLAGS := -O1 -gline-tables-only -fPIC -fno-omit-frame-pointer -fno-strict-aliasing -fwrapv \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -MMD -MP \
	-Wall -Wno-ignored-attributes -D_GNU_SOURCE -Isrc -isystem $(shell $(PG_CONFIG) --includedir-server) \
	$(shell pkg-config --cflags $(LIBRARIES))

# See memory.c.
WRAPPED = palloc palloc0 palloc_extended MemoryContextAlloc MemoryContextAllocZero \
	MemoryContextAllocExtended MemoryContextStrdup pstrdup pnstrdup psprintf repalloc pfree

runtime = $(shell $(CLANG) -print-file-name=libclang_rt.$1-$(shell uname -m).$2)

fuzz: build/fuzz/fuzz.so build/fuzz/first.so
	@PYTHONPATH=scripts:test scripts/venv test python test/fuzz/run.py --runtime $(call runtime,asan,so) \
		$(SECONDS:%=--seconds %) $(INPUT:%=--input %) $(TARGETS)

# Without -Bsymbolic-functions, AddressSanitizer's empty coverage hooks would hide libFuzzer's.
build/fuzz/fuzz.so: $(OBJS)
	$(CLANG) -shared -Wl,-Bsymbolic-functions -o $@ $^ $(WRAPPED:%=-Wl,--wrap=%) $(call runtime,fuzzer_no_main,a) \
		-l:libstdc++.so.6 -lm $(shell pkg-config --libs $(LIBRARIES))

# An empty library that starts AddressSanitizer before any other's constructor runs.  Started from
# within p11-kit's call of newlocale(), it spoils a lock of glibc's, and the server hangs.
build/fuzz/first.so:
	@mkdir -p $(@D)
	$(CLANG) -shared -fPIC -fsanitize=address -Wl,-z,initfirst -o $@ -xc /dev/null

build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(FUZZ_CFLAGS) -c -o $@ $<

-include $(OBJS:.o=.d)

.PHONY: fuzz
