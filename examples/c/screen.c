/* A two-stage screen and mutual information, on any number of threads.
 *
 *     cc screen.c $(mmdcore config --cflags --libs) -pthread -o screen && ./screen 8
 */
#include <mmdcore.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 120, P = 30, BLOCKS = 8, K = 2 };

/* Every call prepares the design anew, so each takes a block of K metabolites. */
typedef struct {
    double m[N][K];
    mmd_debiased effects[K];
    double information[K][P];
    mmd_status status;
} block;

static double x[N][P], y[N], x_external[N][P];
static block blocks[BLOCKS];
static int threads;

static double draw(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 16) / 32768.0 - 1;
}

static void *work(void *first) {
    mmd_lasso_fit predictions[K];
    double gamma[K][P], beta[K][P];
    for (block *b = first;; b += threads) {
        mmd_cohort target = {N, x[0], y}, external = {N, x_external[0], b->m[0]};
        mmd_columns metabolites = {.values = b->m[0], .count = K};
        mmd_columns microbes = {.values = x_external[0], .count = P};
        b->status = mmd_two_stage(P, K, target, external, NULL, predictions, b->effects, gamma[0],
                                  beta[0]);
        if (b->status == MMD_OK)
            b->status = mmd_mutual_information(N, &metabolites, &microbes, b->information[0]);
        if (b - blocks + threads >= BLOCKS) return NULL;
    }
}

int main(int argc, char **argv) {
    threads = argc > 1 ? atoi(argv[1]) : 1;
    if (threads < 1 || threads > BLOCKS) return fprintf(stderr, "Give 1 to 8 threads.\n"), 2;

    /* Metabolite j is made by microbes j and j + 1, and metabolite 0 drives the outcome. */
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < P; j++) x[i][j] = draw();
        for (int j = 0; j < P; j++) x_external[i][j] = draw();
        for (int j = 0; j < BLOCKS * K; j++)
            blocks[j / K].m[i][j % K] = x_external[i][j] + x_external[i][j + 1] + draw();
        y[i] = x[i][0] + x[i][1] + draw();
    }

    pthread_t workers[BLOCKS];
    for (int t = 0; t < threads; t++)
        if (pthread_create(&workers[t], NULL, work, &blocks[t])) return 1;
    for (int t = 0; t < threads; t++) pthread_join(workers[t], NULL);

    puts("effect\tp_value\tinformation");
    for (int j = 0; j < BLOCKS * K; j++) {
        const block *b = &blocks[j / K];
        if (b->status != MMD_OK) return fprintf(stderr, "%s\n", mmd_status_message(b->status)), 1;
        printf("%.17g\t%.17g\t%.17g\n", b->effects[j % K].effect, b->effects[j % K].p_value,
               b->information[j % K][j]);
    }
}
