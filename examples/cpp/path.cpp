// A lasso path, for an outcome that is 1 + 2 * the first feature - the third.
#include <mmdcore.h>

#include <iostream>
#include <random>
#include <vector>

int main() {
    const std::ptrdiff_t n = 50, p = 4;
    std::mt19937 generator(0);
    std::normal_distribution<> normal;
    std::vector<double> x(n * p), y(n);
    for (double &value : x) value = normal(generator);
    for (int i = 0; i < n; i++) y[i] = 1 + 2 * x[i * p] - x[i * p + 2];

    mmd_lasso_options options = mmd_lasso_defaults();
    options.n_lambdas = 10;
    std::vector<double> lambdas(10), coefs(10 * p), intercepts(10);
    std::vector<int> converged(10);
    mmd_status status = mmd_lasso_path(n, p, x.data(), y.data(), &options, lambdas.data(),
                                       coefs.data(), intercepts.data(), converged.data());
    if (status != MMD_OK) {
        std::cerr << mmd_status_message(status) << '\n';
        return 1;
    }
    for (int step = 0; step < 10; step++) {
        std::cout << lambdas[step] << '\t' << intercepts[step];
        for (int j = 0; j < p; j++) std::cout << '\t' << coefs[step * p + j];
        std::cout << '\n';
    }
}
