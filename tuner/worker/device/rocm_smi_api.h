/* rocm-smi's header, made valid C in every release. */
#pragma once

/* ROCm 6.0 uses this tag as a type name, as only C++ allows. */
typedef struct metrics_table_header_t metrics_table_header_t;

#include <rocm_smi/rocm_smi.h>
