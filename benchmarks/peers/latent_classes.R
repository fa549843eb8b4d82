# Time one latent class fit: FILE K STARTS. The file holds codes from 1.
given <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(poLCA))
frame <- read.csv(given[1])
items <- as.formula(sprintf("cbind(%s) ~ 1", paste(names(frame), collapse = ", ")))
set.seed(0)
spent <- system.time(
  fit <- poLCA(items, frame, nclass = as.integer(given[2]), nrep = as.integer(given[3]),
               tol = 1e-8, maxiter = 100000, na.rm = FALSE, calc.se = FALSE, verbose = FALSE)
)
seconds <- spent[["user.self"]] + spent[["sys.self"]]
cat(sprintf('{"seconds": %f, "loglik": %f}\n', seconds, fit$llik))
