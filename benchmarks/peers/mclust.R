# Time mclust's default analysis: FILE REPEATS. The file holds measurements.
given <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(mclust))
frame <- read.csv(given[1])
seconds <- Inf
for (turn in seq_len(as.integer(given[2]))) {
  set.seed(0)
  spent <- system.time(fit <- Mclust(frame, verbose = FALSE))
  seconds <- min(seconds, spent[["user.self"]] + spent[["sys.self"]])
}
cat(sprintf(
  '{"seconds": %f, "bic": %f, "code": "%s", "k": %d, "labels": [%s]}\n',
  seconds, -fit$bic, fit$modelName, fit$G, paste(fit$classification, collapse = ", ")
))
