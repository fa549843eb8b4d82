# depmixS4 on a long file with every wave of every person. Arguments: file, k, starts, items.
suppressMessages(library(depmixS4))
words <- commandArgs(trailingOnly = TRUE)
data <- read.csv(words[1])
items <- strsplit(words[4], ",")[[1]]
data[items] <- lapply(data[items], factor)
began <- proc.time()
model <- depmix(
  lapply(paste(items, "~ 1"), as.formula), data, nstates = as.integer(words[2]),
  family = lapply(items, function(item) multinomial("identity")), ntimes = rle(data$id)$lengths
)
best <- -Inf
for (seed in seq_len(as.integer(words[3]))) {
  set.seed(seed)
  capture.output(fitted <- fit(model, verbose = FALSE, emcontrol = em.control(maxit = 5000)))
  best <- max(best, logLik(fitted))
}
cat(sprintf('{"seconds": %f, "loglik": %f}\n', sum((proc.time() - began)[1:2]), best))
