/*
 * Verifies and times emitted source with none of kdeck's code. emit_check.py writes cases.inc,
 * which lists the shapes, and for each a file with the inputs and the reference.
 */
#ifdef __CUDACC__
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define CACHE_ATTRIBUTE cudaDevAttrL2CacheSize
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define CACHE_ATTRIBUTE hipDeviceAttributeL2CacheSize
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define MUST(...) must((__VA_ARGS__), #__VA_ARGS__)

struct Output {
    int type; /* as kdeck numbers them */
    int64_t count, offset, expected, tolerance;
};

struct Case {
    const char *file;
    int64_t image_bytes;
    double touched_bytes;
    int (*call)(char *image, void *workspace, void *stream);
    std::vector<Output> outputs;
};

#include "cases.inc"

static void must(int status, const char *what)
{
    if (status) {
        fprintf(stderr, "%s gave %d\n", what, status);
        exit(2);
    }
}

static const struct {
    int bytes, mantissa_bits, bias;
    uint32_t nan_from, nan_to; /* the magnitudes that are not finite */
} formats[] = {{2, 7, 127, 0x7F80, 0x7FFF},
               {2, 10, 15, 0x7C00, 0x7FFF},
               {4, 23, 127, 0x7F800000, ~0U},
               {1, 3, 7, 0x7F, 0x7F},
               {1, 3, 8, 1, 0},
               {1, 0, 0, 1, 0},
               {4, 0, 0, 1, 0}};
enum { BF16 = 0, FNUZ = 4 };

static double decode(int type, const char *data, int64_t index)
{
    const auto &format = formats[type];
    uint32_t code = 0;
    memcpy(&code, data + index * format.bytes, format.bytes);
    if (!format.mantissa_bits)
        return format.bytes == 1 ? (int8_t)code : (int32_t)code;
    uint32_t sign = 1U << (8 * format.bytes - 1), magnitude = code & ~sign,
             one = 1U << format.mantissa_bits;
    if ((magnitude >= format.nan_from && magnitude <= format.nan_to) ||
        (type == FNUZ && code == sign))
        return NAN;
    int exponent = magnitude / one;
    double value = ldexp(magnitude % one + (exponent ? one : 0),
                         std::max(exponent, 1) - format.bias - format.mantissa_bits);
    return code & sign ? -value : value;
}

/* The wrong elements, plus the bytes that changed outside the outputs. */
static int64_t count_faults(const Case &test, const char *reference, char *got)
{
    int64_t faults = 0;
    for (const Output &output : test.outputs) {
        for (int64_t i = 0; i < output.count; i++) {
            double error = decode(output.type, got + output.offset, i) -
                           decode(output.type, reference + output.expected, i);
            faults += !(fabs(error) <= decode(BF16, reference + output.tolerance, i));
        }
        memcpy(got + output.offset, reference + output.offset,
               output.count * formats[output.type].bytes);
    }
    for (int64_t i = 0; i < test.image_bytes; i++)
        faults += got[i] != reference[i];
    return faults;
}

/* Twice, since only a second run shows whether the first left its counters zeroed. */
static int64_t verify(const Case &test, const char *reference, void *workspace)
{
    char *image = nullptr;
    std::vector<char> got(test.image_bytes);
    int64_t faults = 0;
    MUST(GPU(Malloc)((void **)&image, test.image_bytes));
    for (int run = 0; run < 2; run++) {
        MUST(GPU(Memcpy)(image, reference, test.image_bytes, GPU(MemcpyHostToDevice)));
        MUST(test.call(image, workspace, nullptr));
        MUST(GPU(Memcpy)(got.data(), image, test.image_bytes, GPU(MemcpyDeviceToHost)));
        faults += count_faults(test, reference, got.data());
    }
    MUST(GPU(Free)(image));
    return faults;
}

#ifdef TIMED
/* The median over graph replays, each of which goes round copies that fill the cache three times.
 */
static double time_us(const Case &test, const char *reference, void *workspace)
{
    enum { WARM_UPS = 40, SAMPLES = 60, MAX_COPIES = 4096 };
    int cache_bytes = 0;
    MUST(GPU(DeviceGetAttribute)(&cache_bytes, CACHE_ATTRIBUTE, 0));
    double cold_bytes = 3.0 * std::max<double>(cache_bytes, LAST_LEVEL_BYTES);
    int copies = std::clamp<double>(ceil(cold_bytes / test.touched_bytes), 2, MAX_COPIES);
    int launches = copies * ceil(500 / (1.5 + test.touched_bytes / 3e6) / copies);
    char *images = nullptr;
    MUST(GPU(Malloc)((void **)&images, copies * test.image_bytes));
    MUST(GPU(Memcpy)(images, reference, test.image_bytes, GPU(MemcpyHostToDevice)));
    for (int i = 1; i < copies; i++)
        MUST(GPU(Memcpy)(images + i * test.image_bytes, images, test.image_bytes,
                         GPU(MemcpyDeviceToDevice)));

    GPU(Stream_t) stream;
    GPU(Graph_t) graph;
    GPU(GraphExec_t) replay;
    MUST(GPU(StreamCreate)(&stream));
    MUST(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
    for (int i = 0; i < launches; i++)
        MUST(test.call(images + i % copies * test.image_bytes, workspace, stream));
    MUST(GPU(StreamEndCapture)(stream, &graph));
    MUST(GPU(GraphInstantiateWithFlags)(&replay, graph, 0));
    std::vector<GPU(Event_t)> events(WARM_UPS + SAMPLES);
    for (auto &event : events)
        MUST(GPU(EventCreate)(&event));
    for (auto &event : events) {
        MUST(GPU(GraphLaunch)(replay, stream));
        MUST(GPU(EventRecord)(event, stream));
    }
    MUST(GPU(StreamSynchronize)(stream));
    std::vector<float> samples_ms(SAMPLES);
    for (int i = 0; i < SAMPLES; i++)
        MUST(GPU(EventElapsedTime)(&samples_ms[i], events[WARM_UPS + i - 1], events[WARM_UPS + i]));
    std::sort(samples_ms.begin(), samples_ms.end());
    MUST(GPU(Free)(images));
    return 1e3 * samples_ms[SAMPLES / 2] / launches;
}
#else
#define time_us(...) 0.0
#endif

static std::vector<char> read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    MUST(!file || fseek(file, 0, SEEK_END));
    std::vector<char> bytes(ftell(file));
    rewind(file);
    MUST(fread(bytes.data(), 1, bytes.size(), file) != bytes.size() || fclose(file));
    return bytes;
}

/* Prints a line for each case: its faults and its time. */
int main()
{
    void *workspace = nullptr;
    std::vector<char> zeros(WORKSPACE_BYTES + 1);
    MUST(GPU(Malloc)(&workspace, zeros.size()));
    MUST(GPU(Memcpy)(workspace, zeros.data(), zeros.size(), GPU(MemcpyHostToDevice)));
    MUST(call_untuned() != KDECK_UNTUNED);
    for (const Case &test : cases) {
        std::vector<char> reference = read_file(test.file);
        long long faults = verify(test, reference.data(), workspace);
        printf("%lld %f\n", faults, time_us(test, reference.data(), workspace));
    }
}
