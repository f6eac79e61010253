suppressMessages(library(np))
options(np.messages = FALSE)
source(file.path(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "exchange.R"))

# Column j of a with column j of b, from three densities at rule-of-thumb bandwidths.
pairs <- function() {
  a <- take("a"); b <- take("b")
  information <- function(j) {
    widths <- lapply(list(a[, j], b[, j]), function(v) npudensbw(dat = v, bwmethod = "normal-reference")$bw)
    density <- function(data, h) fitted(npudens(tdat = data, bws = h))
    joint <- density(data.frame(a[, j], b[, j]), unlist(widths))
    mean(log(joint / (density(a[, j], widths[[1]]) * density(b[, j], widths[[2]]))))
  }
  give("information", timed(function() sapply(seq_len(ncol(a)), information)))
}

job <- commandArgs(trailingOnly = TRUE)
if (job == "version") cat(packageDescription("np")$Version) else get(job)()
