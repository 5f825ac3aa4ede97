# A rule is one line here. NAME.c defines rule_NAME, and the manual lists the rules in this order.
rule_sources =

# Barriers and divergence
rule_sources += analysis/rules/barriers/divergent_barrier.c
rule_sources += analysis/rules/barriers/exit_before_barrier.c
rule_sources += analysis/rules/barriers/barrier_reconvergence.c
rule_sources += analysis/rules/barriers/barrier_count.c
rule_sources += analysis/rules/barriers/divergent_aligned.c
rule_sources += analysis/rules/barriers/warp_mask.c

# Races
rule_sources += analysis/rules/races/shared_race.c
rule_sources += analysis/rules/races/warp_race.c
rule_sources += analysis/rules/races/shared_rewrite.c
rule_sources += analysis/rules/races/same_value_write.c
rule_sources += analysis/rules/races/global_race.c
rule_sources += analysis/rules/races/selp_store.c

# Atomics
rule_sources += analysis/rules/atomics/cas_reload.c
rule_sources += analysis/rules/atomics/cas_stale_expected.c
rule_sources += analysis/rules/atomics/cas_unchecked.c
rule_sources += analysis/rules/atomics/cas_float_compare.c
rule_sources += analysis/rules/atomics/cas_truncated_pointer.c
rule_sources += analysis/rules/atomics/missing_fence.c
rule_sources += analysis/rules/atomics/atomic_scope.c
rule_sources += analysis/rules/atomics/spin_deadlock.c

# Values and memory
rule_sources += analysis/rules/memory/mask_compare.c
rule_sources += analysis/rules/memory/undefined_register.c
rule_sources += analysis/rules/memory/uninit_shared.c
rule_sources += analysis/rules/memory/out_of_bounds.c
rule_sources += analysis/rules/memory/misaligned_access.c

# The launch
rule_sources += analysis/rules/launch/launch_mismatch.c
rule_sources += analysis/rules/launch/index_overflow.c
rule_sources += analysis/rules/launch/short_grid.c

# Asynchronous pipelines
rule_sources += analysis/rules/pipelines/async_copy_race.c
rule_sources += analysis/rules/pipelines/mbarrier_misuse.c
rule_sources += analysis/rules/pipelines/proxy_fence.c
rule_sources += analysis/rules/pipelines/wgmma_hazard.c
rule_sources += analysis/rules/pipelines/tensor_memory_misuse.c
rule_sources += analysis/rules/pipelines/cluster_lifetime.c

# Performance
rule_sources += analysis/rules/performance/bank_conflict.c
rule_sources += analysis/rules/performance/uncoalesced_access.c
rule_sources += analysis/rules/performance/local_memory.c
rule_sources += analysis/rules/performance/redundant_barrier.c

# Input
rule_sources += analysis/rules/input/syntax.c
rule_sources += analysis/rules/input/analysis_limit.c
rule_sources += analysis/rules/input/conditional_fault.c
rule_sources += analysis/rules/input/unproved.c
rule_sources += analysis/rules/input/unused_suppression.c

# What the rules share, and what one group alone needs.
libptxlint_a_SOURCES += analysis/rules/advice.c analysis/rules/advice.h
libptxlint_a_SOURCES += analysis/rules/atomics/cas_loops.c analysis/rules/atomics/cas_loops.h
libptxlint_a_SOURCES += analysis/rules/atomics/cas_paths.c analysis/rules/atomics/cas_paths.h
libptxlint_a_SOURCES += analysis/rules/leavers.c analysis/rules/leavers.h
libptxlint_a_SOURCES += analysis/rules/check.c analysis/rules/check.h
libptxlint_a_SOURCES += analysis/rules/diagnostic.h
libptxlint_a_SOURCES += analysis/rules/launch/hulls.c analysis/rules/launch/hulls.h
libptxlint_a_SOURCES += analysis/rules/launch/overruns.c
libptxlint_a_SOURCES += analysis/rules/launch/reach.c analysis/rules/launch/reach.h
libptxlint_a_SOURCES += analysis/rules/launch/steering.c analysis/rules/launch/steering.h
libptxlint_a_SOURCES += analysis/rules/launch/traced.c analysis/rules/launch/traced.h
libptxlint_a_SOURCES += analysis/rules/launch/tracer.c analysis/rules/launch/tracer.h
libptxlint_a_SOURCES += analysis/rules/memory/undefined.c analysis/rules/memory/undefined.h
libptxlint_a_SOURCES += analysis/rules/breaches.c analysis/rules/breaches.h
libptxlint_a_SOURCES += analysis/rules/hangs.c analysis/rules/hangs.h
libptxlint_a_SOURCES += analysis/rules/barriers/active_lanes.c analysis/rules/barriers/active_lanes.h
libptxlint_a_SOURCES += analysis/rules/barriers/moving_counter.c analysis/rules/barriers/moving_counter.h
libptxlint_a_SOURCES += analysis/rules/races/early_loads.c analysis/rules/races/early_loads.h
libptxlint_a_SOURCES += analysis/rules/pipelines/wgmma_registers.c analysis/rules/pipelines/wgmma_registers.h
libptxlint_a_SOURCES += analysis/rules/races.c analysis/rules/races.h
libptxlint_a_SOURCES += analysis/rules/rule.c analysis/rules/rule.h
libptxlint_a_SOURCES += analysis/rules/sections.c analysis/rules/sections.h
libptxlint_a_SOURCES += analysis/rules/witness.c analysis/rules/witness.h
libptxlint_a_SOURCES += $(rule_sources)

BUILT_SOURCES += analysis/rules/list.def
CLEANFILES += analysis/rules/list.def
analysis/rules/list.def: $(top_srcdir)/analysis/rules/local.mk
	$(AM_V_GEN)$(MKDIR_P) analysis/rules && \
	for source in $(rule_sources); do echo "RULE($$(basename $$source .c))"; done >$@
