# Time pvclust with average linkage on 1 - r: FILE NBOOT.
given <- commandArgs(trailingOnly = TRUE)
library(pvclust)
frame <- read.csv(given[1])
spent <- system.time(fit <- pvclust(frame, nboot = as.integer(given[2]), iseed = 1, quiet = TRUE))
joined <- function(values) paste(sprintf("%.10f", values), collapse = ", ")
cat(sprintf('{"seconds": %f, "heights": [%s], "bp": [%s], "bp_se": [%s]}\n',
            spent[["user.self"]] + spent[["sys.self"]], joined(fit$hclust$height),
            joined(fit$edges$bp), joined(fit$edges$se.bp)))
