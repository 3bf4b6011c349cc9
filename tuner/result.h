/* What running one config on one shape gave. A Result is plain data: copy it between threads. */
#pragma once

#include "tuner/device.h"
#include "tuner/stats.h"
#include "tuner/verdict.h"

enum { MAX_SAMPLES = 256, MAX_MOMENTS = 160, MAX_KERNELS = 8 };

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_FAULT,
    STATUS_TIMEOUT,
    STATUS_COMPILE_ERROR,
    STATUS_UNSUPPORTED,
} Status;

typedef enum {
    PURPOSE_RUN,
    PURPOSE_CANDIDATE, /* a few samples, taken while tuning */
    PURPOSE_WINNER,    /* the outcome of tuning, timed afresh */
} Purpose;

/* A figure that the device does not report is NaN. */
typedef struct {
    char name[48];
    double registers;
    double shared_bytes;
    double spill_bytes; /* per thread, in scratch or local memory */
} KernelUse;

/* About a tenth of a second of a run. */
typedef struct {
    double time_us;
    Telemetry telemetry;
} Moment;

/* A figure that was not measured is NaN. */
typedef struct {
    int64_t id;   /* in the database; 0 until it is saved */
    int64_t when; /* seconds since 1970 */
    Purpose purpose;
    char family[48];
    char shape[192];  /* as shape_text spells it */
    char fields[512]; /* the same with every field, also those at their defaults */
    char config[192];
    char plan_hash[33]; /* covers the kernels' code, the compiler and the launches */
    Device device;
    char kdeck_version[16];
    uint64_t seed;
    bool hot_cache;

    Status status;
    char message[2048]; /* why the status is not ok; several lines for a compiler's errors */
    Verdict verdict;
    KernelUse kernels[MAX_KERNELS];
    int kernel_count;

    Estimate time_us;
    bool converged;  /* the interval got narrow enough before time ran out */
    bool shared_gpu; /* another process held the GPU, so the time is not exported */
    double floor_us;
    bool compute_bound; /* the floor is the matrix peak's, not the memory's */
    double flop;
    double bytes;

    /* The latest of each, oldest first. Configs timed together have samples from the same rounds.
     */
    double samples_us[MAX_SAMPLES];
    int sample_count;
    Moment moments[MAX_MOMENTS];
    int moment_count;
} Result;

const char *status_name(Status status);
const char *purpose_name(Purpose purpose);

/* Nothing verified, nothing measured. */
void result_clear(Result *result);

/* Adds one batch, of at most MAX_SAMPLES, as a moment and updates the time. */
void result_add_samples(Result *result, const double *samples_us, int count,
                        const Telemetry *telemetry);

/* For two results that were timed together. */
Estimate result_speedup(const Result *baseline, const Result *result);

double result_tflops(const Result *result);
double result_gbps(const Result *result);
/* The floor over the time: 1 is at the floor. */
double result_floor_share(const Result *result);
/* The latest reading, or all missing. */
Telemetry result_telemetry(const Result *result);

/* What commands print. */
json_t *result_summary_json(const Result *result);

void result_read_kernels(Result *result, const json_t *list);

/* The whole of it, as the database keeps it. */
json_t *result_to_json(const Result *result);
void result_from_json(const json_t *json, Result *result);
