/*
 * The matrix instructions in software: MFMA at 64 lanes and mma at 32. The operands' places follow
 * the vendors' tables and not the helpers of matrix.hip, so that a mistake in those shows.
 */
DEVICE Sums matrix_step(MatrixStep step, Sums sums)
{
    const u8 *slots = simt_exchange(&step, sizeof step);
    int lane = lane_id();
    for (int r = 0; r < 4; r++) {
        int i = LANES == 64 ? 4 * (lane >> 4) + r : (lane >> 2) + 8 * (r >> 1);
        int j = LANES == 64 ? lane & 15 : 2 * (lane & 3) + (r & 1);
        for (int group = 0; group < 4; group++) {
            int a_lane = LANES == 64 ? i + 16 * group : 4 * (i & 7) + group;
            int b_lane = LANES == 64 ? j + 16 * group : 4 * j + group;
            const Code *a = (const Code *)&((const MatrixStep *)(slots + a_lane * SIMT_SLOT_BYTES))
                                ->weights[LANES == 64 ? 0 : i >> 3];
            const Code *b =
                (const Code *)&((const MatrixStep *)(slots + b_lane * SIMT_SLOT_BYTES))->tokens;
            for (int k = 0; k < 8 / OPERAND_BYTES; k++)
                sums.value[r] += operand_value(a[k]) * operand_value(b[k]);
        }
    }
    return sums;
}
