# Arrays to and from harness.py, as files of doubles in the working folder.

take <- function(name) {
  file <- list.files(pattern = paste0("^", name, "\\.[0-9]+\\.in$"))
  rows <- as.integer(strsplit(file, ".", fixed = TRUE)[[1]][2])
  drop(matrix(readBin(file, "double", file.size(file) / 8), nrow = rows))
}

give <- function(name, values) writeBin(as.double(values), paste0(name, ".out"))

# Gives the least time after a warm-up, and returns the answer.
timed <- function(work, warm_up = work, rounds = 3) {
  warm_up()
  seconds <- c()
  while (length(seconds) < rounds && sum(seconds) < 5) {
    start <- Sys.time()
    answer <- work()
    seconds <- c(seconds, as.double(Sys.time() - start, units = "secs"))
  }
  give("seconds", min(seconds))
  answer
}
