/* Where the analyses stop. A kernel past one of these is reported as not checked in full. */
#ifndef PTXLINT_ANALYSIS_IR_LIMITS_H
#define PTXLINT_ANALYSIS_IR_LIMITS_H

enum {
    MAX_INLINED_INSTRUCTIONS = 1000000, /* added to a kernel by its calls; a block counts as several */
    MAX_CALL_DEPTH = 128,
    MAX_LOOP_DEPTH = 64,
    MAX_FRONTIER_MEMBERS = 4000000,
    MAX_PHI_INPUTS = 8000000,
    MAX_DATAFLOW_PASSES = 48, /* after which an analysis assumes the worst of whatever has not settled */
};

#endif
