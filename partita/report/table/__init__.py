"""The document of a contingency table and its log-linear models."""

LISTED_METRICS = "df", "bic", "p_value"
