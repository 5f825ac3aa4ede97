/* Gathers the tests into a suite for each file, runs them, and prints the results as TAP. */
#include "tests/unit/harness.h"

#include "support/vec.h"

#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 120 }; /* only there to end a hang */

struct registered_test {
    const TTest *test;
    int rounds;
};

struct arena test_arena;
static struct arena harness_arena;
static VEC(struct registered_test) registered;

void register_test(const TTest *test, int rounds)
{
    vec_push(&harness_arena, &registered, (struct registered_test){test, rounds});
}

static void free_test_arena(void)
{
    arena_free(&test_arena);
}

static Suite *suite_for_file(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return suite_create(arena_strndup(&harness_arena, name, strcspn(name, ".")));
}

static TCase *case_for_test(const struct registered_test *entry)
{
    TCase *test_case = tcase_create(entry->test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, NULL, free_test_arena);
    tcase_add_loop_test(test_case, entry->test, 0, entry->rounds);
    return test_case;
}

int main(void)
{
    SRunner *runner = srunner_create(NULL);
    Suite *suite = NULL;
    const char *file = "";
    vec_each (entry, &registered) {
        if (strcmp(entry->test->file, file) != 0) {
            file = entry->test->file;
            suite = suite_for_file(file);
            srunner_add_suite(runner, suite);
        }
        suite_add_tcase(suite, case_for_test(entry));
    }
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    arena_free(&harness_arena);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
