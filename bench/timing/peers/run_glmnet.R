suppressMessages(library(glmnet))
source(file.path(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "exchange.R"))

path <- function() {
  x <- take("x"); y <- take("y"); lambdas <- take("lambdas"); tolerance <- take("tolerance")
  fit <- timed(function() {
    suppressWarnings(glmnet(x, y, lambda = lambdas, standardize = FALSE, thresh = tolerance, maxit = 1e7))
  })
  give("coefs", as.matrix(fit$beta))
}

# The three cross-validated fits and the debiased estimate, at glmnet's default tolerance.
screen <- function() {
  x <- take("x"); y <- take("y"); folds <- take("folds"); tested <- take("tested")
  x_external <- take("x_external"); m <- take("m"); external_folds <- take("external_folds")
  # mmdcore scales each cohort once, where glmnet would scale each fold.
  spread <- function(x) sqrt(colMeans(scale(x, scale = FALSE)^2))
  as_external <- scale(x, FALSE, spread(x_external))
  x_external <- scale(x_external, FALSE, spread(x_external))
  x <- scale(x, FALSE, spread(x))
  cv.glmnet <- function(...) glmnet::cv.glmnet(..., standardize = FALSE)
  fitted <- function(fit, x) drop(predict(fit, x, s = "lambda.min"))
  effect <- function(j) {
    predicted <- fitted(cv.glmnet(x_external, m[, j], foldid = external_folds), as_external)
    if (!tested[j] || sd(predicted) == 0) return(NaN)
    both <- cbind(predicted, x)
    outcome <- cv.glmnet(both, y, foldid = folds, penalty.factor = c(0, rep(1, ncol(x))))
    z <- predicted - fitted(cv.glmnet(x, predicted, foldid = folds), x)
    coef(outcome, s = "lambda.min")[2] + sum(z * (y - fitted(outcome, both))) / sum(z * predicted)
  }
  give("effects", timed(function() sapply(seq_len(ncol(m)), effect), function() effect(1), 1))
}

job <- commandArgs(trailingOnly = TRUE)
if (job == "version") cat(packageDescription("glmnet")$Version) else get(job)()
