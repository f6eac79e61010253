/* The guarded test: evidence for a metabolite that survives microbes' direct effects. */
#ifndef MMD_GUARD_H
#define MMD_GUARD_H

#include "support.h"

/* ---- subset_search.pyx ---- */

/* The samples under one weighting. */
typedef struct {
    ptrdiff_t rows, p;
    const double *columns; /* p by rows: the standardised microbes, rotated */
    const double *weights; /* rows */
    const double *gram;    /* p by p, weighted; NULL where it would be too large */
    const double *squares; /* its diagonal */
    const double *outcome; /* p: each microbe's weighted product with the outcome */
} weighting;

/* What a set of directly acting microbes costs, and what it leaves of m'm, m'y and y'y. */
typedef struct {
    double price, mm, my, yy;
} subset;

/* The cross-products of (microbes, m, y), with the members swept out. Only the rows of m, y and
 * the members are kept, with the diagonal. */
typedef struct {
    weighting data;
    double freedom, least_mm;
    ptrdiff_t size, capacity;
    subset current, initial;
    ptrdiff_t *members;
    double **swept; /* the rows of m and y, then the members' */
    double *diagonal;
    double *prices, *factors; /* of a flip: the change in price, and exp(that / freedom) */
    double *initial_m, *pivot_row, *work, *coefs;
} search;

void search_open(search *s, scratch *memory, ptrdiff_t rows, ptrdiff_t p, double freedom);
void search_start(search *s, weighting data, const double *m, const double *y,
                  const double *prices);
void search_move(search *s, ptrdiff_t size, const ptrdiff_t *members);
/* Adds or drops the best single microbe until none helps. The metabolite's coefficient is fixed
 * at theta, or fitted if that is NaN. */
subset search_descend(search *s, double theta);

/* ---- guarded_test.pyx ---- */

/* The target cohort in the eigenvectors of XX', for each of `count` weightings. */
typedef struct {
    ptrdiff_t rows, p, count;
    double freedom;          /* dimensions left after the covariates, less one */
    const double *columns;   /* p by rows */
    const double *y;         /* rows */
    const double *weights;   /* count by rows */
    const double *log_dets;  /* count: minus the sum of the log weights */
    const double *squares;   /* count by p */
    const double *outcomes;  /* count by p */
    const double *grams;     /* count by p by p, or NULL */
    const ptrdiff_t *lighter; /* count: the weighting to search under, when each is the best */
} rotated_cohort;

typedef struct {
    double effect, low, high; /* the coefficient of m and its interval */
    double dense, sparse;     /* chi-squares against many small direct effects, and a few large */
} guarded;

/* gamma and prices are k by p, on the standardised microbes. The interval is where the smaller chi-square is
 * at most `critical`. A metabolite with no variation left gets NaN. */
mmd_status guard_block(const rotated_cohort *cohort, ptrdiff_t k, const double *gamma,
                       const double *prices, double critical, guarded *results);

#endif
