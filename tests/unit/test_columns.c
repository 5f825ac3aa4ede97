/* The machine's loops over lanes, held against the same work done for one thread at a time. */
#include "analysis/engine/machine/rows.h"
#include "analysis/engine/plan/formulas.h"
#include "tests/unit/harness.h"
#include "tests/unit/random.h"

enum { WARPS = 3, THREADS = WARPS * WARP_SIZE, ROUNDS = 40 };

static const unsigned widths[] = {1, 8, 16, 32, 32, 64};

static unsigned random_width(struct random *random)
{
    return widths[random_below(random, COUNT_OF(widths))];
}

static struct column random_lanes(struct random *random, unsigned bits)
{
    struct column column = column_in(room_for_column(&test_arena, lanes_for(bits), WARPS), lanes_for(bits));
    copy_column(column, uniform_column(0), WARPS);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        column_put(column, thread, random_operand(random) & bit_mask(bits));
    return column;
}

static struct column random_column(struct random *random, unsigned bits)
{
    return random_below(random, 3) ? random_lanes(random, bits)
                                   : uniform_column(random_operand(random) & bit_mask(bits));
}

static struct threads random_threads(struct random *random)
{
    struct threads threads;
    threads_clear(&threads, WARPS);
    for (uint32_t w = 0; w < WARPS; w++)
        threads.warp[w] = random_below(random, 2) ? UINT32_MAX : (uint32_t)random_operand(random);
    return threads;
}

/* The widths of an operation's result and of its three operands. */
static void choose_widths(struct random *random, enum value_kind kind, unsigned bits[4])
{
    bits[0] = bits[1] = bits[2] = bits[3] = random_width(random);
    if (kind >= VALUE_EQ && kind <= VALUE_FLOAT_LT)
        bits[0] = 1;
    else if (kind == VALUE_SELECT)
        bits[1] = 1;
    else if (kind >= VALUE_SHL && kind <= VALUE_SHR_S)
        bits[2] = 32;
    for (size_t i = 1; i < 4 && kind > VALUE_SELECT; i++)
        bits[i] = random_below(random, 2) ? random_width(random) : bits[i];
}

TEST_EACH(a_column_is_computed_as_each_of_its_threads, VALUE_KIND_COUNT - VALUE_ADD)
{
    enum value_kind kind = (enum value_kind)(VALUE_ADD + row);
    struct random random = random_seeded(row);
    struct kernel kernel = {0};
    values_init(&kernel.values, &test_arena, ROUNDS);
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned bits[4];
        choose_widths(&random, kind, bits);
        struct value value = {.kind = kind, .bits = (uint8_t)bits[0], .is_float = true};
        struct column in[] = {uniform_column(0), uniform_column(0), uniform_column(0)};
        for (unsigned i = 0; i < operations[kind].arity; i++) {
            value.args[i] =
                value_unique(&kernel.values, (struct value){.kind = VALUE_PHI, .bits = (uint8_t)bits[i + 1]});
            in[i] = random_column(&random, bits[i + 1]);
        }
        struct formula formula = formula_of(&kernel, value_intern(&kernel.values, value), INEXACT);
        struct column out = random_lanes(&random, bits[0]);
        uint64_t before = column_at(out, WARP_SIZE - 1);
        compute_column(&formula, out.room, (const struct column *[]){in, in + 1, in + 2}, (struct range){1, WARPS - 1});

        uint32_t wrong = 0;
        for (uint32_t t = WARP_SIZE; t < THREADS; t++)
            wrong += column_at(out, t) !=
                     compute_one(&formula, column_at(in[0], t), column_at(in[1], t), column_at(in[2], t));
        ck_assert_msg(!wrong, "%s of %u bits to %u", operations[kind].name, bits[1], bits[0]);
        ck_assert_uint_eq(column_at(out, WARP_SIZE - 1), before);
    }
}

TEST_EACH(a_copy_changes_only_the_threads_that_it_names, ROUNDS)
{
    struct random random = random_seeded(row);
    unsigned bits = random_width(&random), source_bits = random_width(&random);
    struct column to = random_lanes(&random, bits), from = random_column(&random, source_bits);
    struct column before = random_lanes(&random, 64);
    struct threads threads = random_threads(&random);
    copy_column(before, to, WARPS);
    copy_lanes(to, from, threads.warp, WARPS);
    for (uint32_t t = 0; t < THREADS; t++)
        ck_assert_uint_eq(column_at(to, t),
                          column_at(threads_has(&threads, t) ? from : before, t) & bit_mask(to.lanes));
}

/* Runs of even steps, of any length and size. */
static struct column random_addresses(struct random *random, unsigned bits)
{
    struct column column = random_lanes(random, bits);
    uint64_t address = 0, stride = 0;
    for (uint32_t thread = 0; thread < THREADS; thread++, address += stride) {
        address = random_below(random, 24) ? address : random_operand(random);
        stride = random_below(random, 12) ? stride : random_operand(random);
        column_put(column, thread, address);
    }
    return column;
}

TEST_EACH(rows_give_each_thread_its_address_once, ROUNDS)
{
    struct random random = random_seeded(row);
    unsigned bits = row % 2 ? 32 : 64;
    struct column addresses = random_addresses(&random, bits);
    struct threads threads = random_threads(&random), seen;
    struct rows rows = {arena_array(&test_arena, struct row, THREADS)};
    find_rows(&rows, addresses, &threads);

    threads_clear(&seen, WARPS);
    vec_each (each, &rows) {
        for (uint32_t i = 0; i < each->count; i++) {
            ck_assert_uint_eq(row_address(each, i) & bit_mask(bits), column_at(addresses, each->thread + i));
            threads_put(&seen, each->thread + i);
        }
    }
    ck_assert(threads_equal(&seen, &threads));
    ck_assert_uint_eq(rows.threads, threads_count(&threads));
}

TEST(a_block_at_even_steps_is_one_row)
{
    struct random random = random_seeded(0);
    struct column addresses = random_lanes(&random, 32);
    struct threads threads;
    threads_clear(&threads, WARPS);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        column_put(addresses, thread, 4096 - 8 * thread);
        threads_put(&threads, thread);
    }
    struct rows rows = {arena_array(&test_arena, struct row, THREADS)};
    find_rows(&rows, addresses, &threads);
    ck_assert_uint_eq(rows.count, 1);
    ck_assert_int_eq(rows.items[0].stride, -8);
}

TEST(two_readers_of_each_address_are_kept)
{
    struct random random = random_seeded(0);
    struct column addresses = random_lanes(&random, 32);
    struct threads threads;
    threads_clear(&threads, 1);
    for (uint32_t thread = 0; thread < WARP_SIZE; thread++) {
        column_put(addresses, thread, thread / 8);
        threads_put(&threads, thread);
    }
    drop_repeats(addresses, &threads);
    ck_assert_uint_eq(threads.warp[0], 0x03030303);
}
