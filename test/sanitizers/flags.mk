# How to build the extension with ASan and UBSan, and to load it into an ordinary PostgreSQL.

CLANG ?= clang-14

ifneq ($(words $(CURDIR)),1)
$(error LD_PRELOAD cannot name a library in "$(CURDIR)", because that has a space)
endif

# No -fwrapv: a sum that wraps around is a mistake here too.
SANITIZER_CFLAGS = -O1 -gline-tables-only -fPIC -fno-omit-frame-pointer -fno-strict-aliasing \
	-fsanitize=address,undefined -fno-sanitize-recover=all -Wall -Wno-ignored-attributes

# See memory.c.
WRAPPED = AllocSetContextCreateInternal palloc palloc0 palloc_extended repalloc pstrdup pnstrdup \
	MemoryContextAlloc MemoryContextAllocZero MemoryContextAllocExtended MemoryContextStrdup
SANITIZER_LINK = $(WRAPPED:%=-Wl,--wrap=%)

clang_runtime = $(shell $(CLANG) -print-file-name=libclang_rt.$1-$(shell uname -m).$2)

# What scripts/cluster.py preloads into a server.
export OH_PRELOAD := $(call clang_runtime,asan,so):$(CURDIR)/build/first.so

# PostgreSQL frees nothing at exit, and measures its stack by the addresses of local variables.
export ASAN_OPTIONS := detect_leaks=0:detect_stack_use_after_return=0:quarantine_size_mb=16
export UBSAN_OPTIONS := print_stacktrace=1

# An empty library that starts AddressSanitizer before any other's constructor runs.  Started from
# within p11-kit's call of newlocale(), it spoils a lock of glibc's, and the server hangs.
build/first.so:
	@mkdir -p $(@D)
	$(CLANG) -shared -fPIC -fsanitize=address -Wl,-z,initfirst -o $@ -xc /dev/null
