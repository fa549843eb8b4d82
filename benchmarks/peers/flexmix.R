# Time one latent class growth fit: FILE FAMILY DEGREE K STARTS. The file has id, time and y.
given <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(flexmix))
frame <- read.csv(given[1])
outcome <- if (given[2] == "binomial") "cbind(y, 1 - y)" else "y"
curve <- as.formula(sprintf("%s ~ poly(time, %s, raw = TRUE) | id", outcome, given[3]))
set.seed(0)
spent <- system.time(
  fit <- stepFlexmix(curve, data = frame, k = as.integer(given[4]), nrep = as.integer(given[5]),
                     model = FLXMRglm(family = given[2]), verbose = FALSE,
                     control = list(tolerance = 1e-8, minprior = 0, iter.max = 10000))
)
seconds <- spent[["user.self"]] + spent[["sys.self"]]
cat(sprintf('{"seconds": %f, "loglik": %f}\n', seconds, fit@logLik))
