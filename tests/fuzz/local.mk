# `make fuzzers` needs a tree that is configured as scripts/fuzz does it.
EXTRA_PROGRAMS = tests/fuzz/baseline tests/fuzz/configuration tests/fuzz/host tests/fuzz/lsp tests/fuzz/ptx
EXTRA_DIST += tests/fuzz/seeds tests/fuzz/split_kernels.py tests/fuzz/host.dict tests/fuzz/json.dict tests/fuzz/ptx.dict
CLEANFILES += $(EXTRA_PROGRAMS)

fuzz_common = tests/fuzz/target.c tests/fuzz/target.h
tests_fuzz_baseline_SOURCES = $(fuzz_common) tests/fuzz/baseline.c
tests_fuzz_configuration_SOURCES = $(fuzz_common) tests/fuzz/configuration.c
tests_fuzz_host_SOURCES = $(fuzz_common) tests/fuzz/host.c
tests_fuzz_lsp_SOURCES = $(fuzz_common) tests/fuzz/lsp.c
tests_fuzz_ptx_SOURCES = $(fuzz_common) tests/fuzz/ptx.c tests/fuzz/ptx_mutator.c

.PHONY: fuzzers
fuzzers: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) LDFLAGS='$(LDFLAGS) -fsanitize=fuzzer' $(EXTRA_PROGRAMS)
