/* A test double of libnvidia-ml, with one GPU. */
#pragma once

#include <nvml.h>
#include <stdbool.h>

#define FAKE_NVML_ADDRESS "0000:3b:00.0"

typedef struct {
    nvmlReturn_t init_status, reading_status;
    bool has_instant_power;
    unsigned long long throttle_reasons;
    unsigned processes;
    int users; /* nvmlInit less nvmlShutdown */
} FakeNvml;

extern FakeNvml fake_nvml;
