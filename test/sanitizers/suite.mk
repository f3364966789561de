# What "make test-sanitized" adds to the Makefile, in a copy of the checkout.

include test/sanitizers/flags.mk

CC = $(CLANG)
override CFLAGS = $(SANITIZER_CFLAGS)
SHLIB_LINK += test/sanitizers/memory.o $(SANITIZER_LINK)

$(OBJS) test/sanitizers/memory.o: test/sanitizers/flags.mk
$(shlib): test/sanitizers/memory.o build/first.so

# Reports go to files, because a test that kills servers would overlook one in a log.
REPORTS = $(CURDIR)/build/reports
ASAN_OPTIONS := $(ASAN_OPTIONS):abort_on_error=1:log_path=$(REPORTS)/report

sanitized: stage
	@rm -rf "$(REPORTS)" && mkdir -m 777 "$(REPORTS)"
	@$(MAKE) -k $(SANITIZE); status=$$?; \
		if grep -r '' "$(REPORTS)"; then echo "1 failed: see $(REPORTS)"; exit 1; fi; exit $$status

.PHONY: sanitized
