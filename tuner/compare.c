#include "tuner/compare.h"

#define FLOOR_SAMPLES 1024
#define CHUNK_ELEMENTS 65536

float compare_ulp_floor(const Buffer *buffer, const void *expected)
{
    int64_t count = buffer->rows * buffer->columns;
    double sum = 0;
    for (int i = 0; count && i < FLOOR_SAMPLES; i++) {
        double value =
            element_get(buffer->type, expected, (int64_t)(random_bits(0, i) % (uint64_t)count));
        sum += isfinite(value) ? fabs(value) : 0;
    }
    return (float)(sum / FLOOR_SAMPLES / 128);
}

Element compare_element(const Output *output, int64_t index)
{
    ElementType type = output->buffer.type;
    uint32_t got = element_code(type, output->got, index);
    uint32_t expected = element_code(type, output->expected, index);
    Element element = {.row = index / output->buffer.columns,
                       .column = index % output->buffer.columns,
                       .got = format_decode(type, got),
                       .expected = format_decode(type, expected),
                       .tolerance = format_decode(TYPE_BF16, output->tolerance[index])};
    double distance = got == expected ? 0 : fabs(element.got - element.expected);
    element.ulps =
        distance / format_ulp(type, fmaxf(fabsf((float)element.expected), output->ulp_floor));
    if (distance <= element.tolerance)
        element.grade = distance == 0                       ? GRADE_EXACT
                        : 2 * distance <= element.tolerance ? GRADE_CLOSE
                                                            : GRADE_WITHIN;
    else if (got == element_code(type, output->before, index))
        element.grade = GRADE_UNWRITTEN;
    else
        element.grade = isnan(element.got) ? GRADE_NAN : GRADE_WRONG;
    return element;
}

static bool is_worse(const Element *a, const Element *b)
{
    if (a->grade != b->grade)
        return a->grade > b->grade;
    if (a->grade < GRADE_NAN && a->ulps != b->ulps)
        return a->ulps > b->ulps;
    return a->row != b->row ? a->row < b->row : a->column < b->column;
}

static void rank_element(Comparison *comparison, const Element *element)
{
    int place = comparison->worst_count;
    for (; place > 0 && is_worse(element, &comparison->worst[place - 1]); place--)
        if (place < MAX_WORST)
            comparison->worst[place] = comparison->worst[place - 1];
    if (place < MAX_WORST) {
        comparison->worst[place] = *element;
        comparison->worst_count = MIN(comparison->worst_count + 1, MAX_WORST);
    }
}

static void count_element(Comparison *comparison, const Element *element)
{
    Verdict *verdict = &comparison->verdict;
    verdict->wrong += element->grade >= GRADE_WRONG;
    verdict->nans += element->grade == GRADE_NAN;
    verdict->unwritten += element->grade == GRADE_UNWRITTEN;
    if (element->grade < GRADE_NAN) {
        int bin = element->ulps > 0;
        while (bin && bin < ULP_BINS - 1 && element->ulps > 1 << (bin - 1))
            bin++;
        comparison->ulp_bins[bin]++;
        verdict->worst_ulps = fmax(verdict->worst_ulps, element->ulps);
    }
    if (element->grade != GRADE_EXACT)
        rank_element(comparison, element);
}

static void compare_range(const Output *output, int64_t start, int64_t end, Comparison *comparison,
                          uint8_t *grades)
{
    ElementType type = output->buffer.type;
    int64_t exact = 0;
    if (grades)
        memset(grades + start, GRADE_EXACT, (size_t)(end - start));
    for (int64_t index = start; index < end; index++) {
        if (element_code(type, output->got, index) == element_code(type, output->expected, index)) {
            exact++;
            continue;
        }
        Element element = compare_element(output, index);
        count_element(comparison, &element);
        if (grades)
            grades[index] = (uint8_t)element.grade;
    }
    comparison->ulp_bins[0] += exact;
    comparison->verdict.elements += end - start;
}

static void merge(Comparison *total, const Comparison *part)
{
    verdict_add(&total->verdict, &part->verdict);
    for (int bin = 0; bin < ULP_BINS; bin++)
        total->ulp_bins[bin] += part->ulp_bins[bin];
    for (int i = 0; i < part->worst_count; i++)
        rank_element(total, &part->worst[i]);
}

void compare_output(const Output *output, Comparison *comparison, uint8_t *grades)
{
    int64_t count = output->buffer.rows * output->buffer.columns;
    *comparison = (Comparison){0};
#pragma omp parallel if (count > INT64_C(4) * CHUNK_ELEMENTS)
    {
        Comparison part = {0};
#pragma omp for nowait
        for (int64_t start = 0; start < count; start += CHUNK_ELEMENTS)
            compare_range(output, start, MIN(start + CHUNK_ELEMENTS, count), &part, grades);
#pragma omp critical
        merge(comparison, &part);
    }
}
