/*
 * Whatever needs a whole row: the norms, and scales by token. A team of TEAM threads holds the row
 * in registers, so memory is read once. A team is a part of a wave, or several whole waves.
 */
#include "kernels/rows/quantise.hip"

#define NORMALISES (STEP == STEP_NORM || STEP == STEP_ADD_NORM)
#define TEAM_WAVES (TEAM / LANES)
/* The largest blocks have too few registers to hold the weights from the start. */
#define EARLY_WEIGHTS (BLOCK <= 512 || ITEMS <= 2)

/* Gives each wave's value to its team. */
DEVICE const u32 *share_in_team(u32 *of_wave, u32 value)
{
    if (lane_id() == 0)
        of_wave[(u32)thread_id() / LANES] = value;
    sync_block();
    return of_wave + (TEAM == BLOCK ? 0 : (u32)thread_id() / TEAM * TEAM_WAVES);
}

DEVICE float team_sum(float value)
{
    alignas(16) SHARED u32 of_wave[BLOCK / LANES];
    value = lanes_sum(value, smaller(TEAM, LANES));
    if (TEAM <= LANES)
        return value;
    const u32 *parts = share_in_team(of_wave, as_bits(value));
    float sums[2] = {};
    UNROLL
    for (int i = 0; i < TEAM_WAVES; i++)
        sums[i % 2] += as_float(parts[i]);
    return sums[0] + sums[1];
}

DEVICE u32 team_max(u32 value)
{
    SHARED u32 of_wave[BLOCK / LANES];
    value = lanes_max(value, smaller(TEAM, LANES));
    if (TEAM <= LANES)
        return value;
    return lanes_max(share_in_team(of_wave, value)[lane_id() < TEAM_WAVES ? lane_id() : 0], LANES);
}

DEVICE Vector added(Loaded loaded)
{
    float sums[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        sums[i] = piece_value(loaded.x, i) + piece_value(loaded.other, i);
    return piece_rounded(sums);
}

DEVICE float inverse_rms(const Vector *values, const Vector *weights, float inverse_width,
                         float eps)
{
    /* Starting from zero times the weights keeps their loads from waiting behind the sum. */
    float squares[2] = {};
    UNROLL
    for (int i = 0; i < (EARLY_WEIGHTS ? ITEMS : 0); i++)
        squares[i % 2] += 0 * piece_value(weights[i], 0);
    UNROLL
    for (int i = 0; i < 8 * ITEMS; i++)
        squares[i % 2] += piece_value(values[i / 8], i % 8) * piece_value(values[i / 8], i % 8);
    return fast_inverse_root(team_sum(squares[0] + squares[1]) * inverse_width + eps);
}

DEVICE Vector normalised(Vector values, float factor, Vector weights)
{
    float y[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        y[i] = piece_value(values, i) * factor;
    if (!ONE_PLUS)
        return piece_product(piece_rounded(y), weights);
    UNROLL
    for (int i = 0; i < 8; i++)
        y[i] *= 1 + piece_value(weights, i);
    return piece_rounded(y);
}

/* `out` is y, or q if there are scales. Without them, the fused add's `out` is x. */
KERNEL(BLOCK)
void rows_held(const u16 *x, u16 *residual, const u16 *w, u32 stride, u32 width, u32 rows, u8 *out,
               float *s, u32 out_stride, float inverse_width, float eps)
{
    u32 row = block_id() * (BLOCK / TEAM) + (TEAM == BLOCK ? 0 : (u32)thread_id() / TEAM);
    u32 first = TEAM == BLOCK ? thread_id() : (u32)thread_id() % TEAM;
    /* A spare team computes along on the first row, and writes nothing. */
    bool owns = TEAM == BLOCK || row < rows;
    row = owns ? row : 0;
    residual += STEP == STEP_ADD_NORM ? (u64)row * width : 0;
    const int use = STEP == STEP_ADD_NORM && SCALING == SCALE_NONE ? READ_IN_ORDER : READ_ONCE;

    Loaded loaded[ITEMS];
    Vector weights[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        loaded[i] = load_input(x + (u64)row * stride, first + i * TEAM, width, use);
        if (STEP == STEP_ADD_NORM)
            loaded[i].other = load_piece(residual, first + i * TEAM, width, READ_IN_ORDER);
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (NORMALISES && EARLY_WEIGHTS)
            weights[i] = load_piece(w, first + i * TEAM, width, READ_IN_ORDER);
    float scale = SCALING == SCALE_STATIC ? *s : 0;

    Vector values[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        values[i] = STEP == STEP_ADD_NORM ? added(loaded[i]) : activated(loaded[i]);
        if (STEP == STEP_ADD_NORM && owns)
            store_piece(residual, first + i * TEAM, width, values[i]);
    }
    if (NORMALISES) {
        float factor = inverse_rms(values, weights, inverse_width, eps);
        UNROLL
        for (int i = 0; i < ITEMS; i++) {
            if (!EARLY_WEIGHTS)
                weights[i] = load_piece(w, first + i * TEAM, width, READ_SHARED);
            values[i] = normalised(values[i], factor, weights[i]);
        }
    }
    if (SCALING == SCALE_TOKEN) {
        u32 peak = 0;
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            peak = larger(peak, piece_peak(values[i]));
        scale = scale_for(team_max(peak));
        if (owns && first == 0)
            s[row] = scale;
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 piece = first + i * TEAM;
        if (SCALING == SCALE_GROUP)
            scale = group_scale(s, Spot{row, piece}, rows, width, values[i],
                                owns && piece_has(piece, 0, width));
        if (owns && SCALING == SCALE_NONE)
            store_piece((u16 *)out + (u64)row * out_stride, piece, width, values[i]);
        else if (owns)
            store_codes(out + (u64)row * out_stride, piece, width, values[i], scale);
    }
}
