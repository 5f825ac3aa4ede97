# Every test program speaks TAP, so that `make check` counts single tests.
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_EXTENSIONS = .py
LOG_DRIVER = $(TAP_DRIVER)
PY_LOG_DRIVER = $(TAP_DRIVER) --ignore-exit
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export PTXLINT='$(abs_top_builddir)/ptxlint';
TESTS =
EXTRA_DIST += tests/README.md tests/cli tests/fixtures tests/hosted \
	tests/compile_fixture.py tests/fixture.py tests/run_cli.py tests/run_fixtures.py

if HAVE_PYTHON
TESTS += tests/run_cli.py tests/run_fixtures.py
endif

if HAVE_CHECK
check_PROGRAMS = tests/unit/run
TESTS += tests/unit/run
endif
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)
AM_CPPFLAGS += $(CHECK_CFLAGS)

# A suite is one line here.
tests_unit_run_SOURCES = tests/unit/harness.c tests/unit/harness.h
tests_unit_run_SOURCES += tests/unit/reports.c
tests_unit_run_SOURCES += tests/unit/support.c
tests_unit_run_SOURCES += tests/unit/modules.c tests/unit/modules.h
tests_unit_run_SOURCES += tests/unit/test_lsp_messages.c
tests_unit_run_SOURCES += tests/unit/test_proposals.c
tests_unit_run_SOURCES += tests/unit/test_scanner.c
tests_unit_run_SOURCES += tests/unit/test_mnemonic.c
tests_unit_run_SOURCES += tests/unit/test_parser.c
tests_unit_run_SOURCES += tests/unit/test_operands.c
tests_unit_run_SOURCES += tests/unit/test_cfg.c
tests_unit_run_SOURCES += tests/unit/test_syntax_errors.c
tests_unit_run_SOURCES += tests/unit/kernels.c tests/unit/kernels.h tests/unit/random.h
tests_unit_run_SOURCES += tests/unit/isa_reference.c tests/unit/isa_reference.h
tests_unit_run_SOURCES += tests/unit/test_graphs.c
tests_unit_run_SOURCES += tests/unit/test_semantics.c
tests_unit_run_SOURCES += tests/unit/test_simplify.c
tests_unit_run_SOURCES += tests/unit/test_ssa.c
tests_unit_run_SOURCES += tests/unit/test_memory_facts.c
tests_unit_run_SOURCES += tests/unit/test_uniformity.c
tests_unit_run_SOURCES += tests/unit/test_rule_support.c
tests_unit_run_SOURCES += tests/unit/test_columns.c
tests_unit_run_SOURCES += tests/unit/test_random_races.c
tests_unit_run_SOURCES += tests/unit/toy_kernels.c tests/unit/toy_kernels.h tests/unit/toy_run.c
tests_unit_run_SOURCES += tests/unit/test_random_proofs.c
tests_unit_run_SOURCES += tests/unit/test_deciders.c
tests_unit_run_SOURCES += tests/unit/test_prover.c
