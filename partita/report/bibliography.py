"""Every work that a methods section may cite, by the words that cite it."""

WORKS = {
    "Agresti, 2013": "Agresti, A. (2013). Categorical data analysis (3rd ed.). Wiley.",
    "Bakk et al., 2014": "Bakk, Z., Oberski, D. L., & Vermunt, J. K. (2014). Relating latent "
    "class assignments to external variables: Standard errors for correct inference. Political "
    "Analysis, 22(4), 520–540.",
    "Baum et al., 1970": "Baum, L. E., Petrie, T., Soules, G., & Weiss, N. (1970). A maximization "
    "technique occurring in the statistical analysis of probabilistic functions of Markov chains. "
    "The Annals of Mathematical Statistics, 41(1), 164–171.",
    "Besag & Clifford, 1991": "Besag, J., & Clifford, P. (1991). Sequential Monte Carlo p-values. "
    "Biometrika, 78(2), 301–304.",
    "Bolck et al., 2004": "Bolck, A., Croon, M., & Hagenaars, J. (2004). Estimating latent "
    "structure models with categorical variables: One-step versus three-step estimators. "
    "Political Analysis, 12(1), 3–27.",
    "Box & Cox, 1964": "Box, G. E. P., & Cox, D. R. (1964). An analysis of transformations. "
    "Journal of the Royal Statistical Society, Series B, 26(2), 211–252.",
    "Celeux & Govaert, 1995": "Celeux, G., & Govaert, G. (1995). Gaussian parsimonious clustering "
    "models. Pattern Recognition, 28(5), 781–793.",
    "Chavent et al., 2012": "Chavent, M., Kuentz-Simonet, V., Liquet, B., & Saracco, J. (2012). "
    "ClustOfVar: An R package for the clustering of variables. Journal of Statistical Software, "
    "50(13), 1–16.",
    "Clogg & Goodman, 1984": "Clogg, C. C., & Goodman, L. A. (1984). Latent structure analysis of "
    "a set of multidimensional contingency tables. Journal of the American Statistical "
    "Association, 79(388), 762–771.",
    "Collins & Wugalter, 1992": "Collins, L. M., & Wugalter, S. E. (1992). Latent class models for "
    "stage-sequential dynamic latent variables. Multivariate Behavioral Research, 27(1), 131–157.",
    "Cronbach, 1951": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of "
    "tests. Psychometrika, 16(3), 297–334.",
    "Dayton & Macready, 1988": "Dayton, C. M., & Macready, G. B. (1988). Concomitant-variable "
    "latent-class models. Journal of the American Statistical Association, 83(401), 173–178.",
    "Dempster et al., 1977": "Dempster, A. P., Laird, N. M., & Rubin, D. B. (1977). Maximum "
    "likelihood from incomplete data via the EM algorithm. Journal of the Royal Statistical "
    "Society, Series B, 39(1), 1–38.",
    "Goodman, 1974": "Goodman, L. A. (1974). Exploratory latent structure analysis using both "
    "identifiable and unidentifiable models. Biometrika, 61(2), 215–231.",
    "Gower, 1971": "Gower, J. C. (1971). A general coefficient of similarity and some of its "
    "properties. Biometrics, 27(4), 857–871.",
    "Haberman, 1973": "Haberman, S. J. (1973). The analysis of residuals in cross-classified "
    "tables. Biometrics, 29(1), 205–220.",
    "Hagenaars, 1988": "Hagenaars, J. A. (1988). Latent structure models with direct effects "
    "between indicators: Local dependence models. Sociological Methods & Research, 16(3), 379–405.",
    "Heinen, 1996": "Heinen, T. (1996). Latent class and discrete latent trait models: "
    "Similarities and differences. Sage.",
    "Hennig, 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. "
    "Computational Statistics & Data Analysis, 52(1), 258–271.",
    "Johnstone, 2001": "Johnstone, I. M. (2001). On the distribution of the largest eigenvalue in "
    "principal components analysis. The Annals of Statistics, 29(2), 295–327.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    "Hubert & Arabie, 1985": "Hubert, L., & Arabie, P. (1985). Comparing partitions. Journal of "
    "Classification, 2(1), 193–218.",
    "Kish, 1965": "Kish, L. (1965). Survey sampling. Wiley.",
    "Lance & Williams, 1967": "Lance, G. N., & Williams, W. T. (1967). A general theory of "
    "classificatory sorting strategies: 1. Hierarchical systems. The Computer Journal, 9(4), "
    "373–380.",
    "Langeheine et al., 1996": "Langeheine, R., Pannekoek, J., & van de Pol, F. (1996). "
    "Bootstrapping goodness-of-fit measures in categorical data analysis. Sociological Methods & "
    "Research, 24(4), 492–516.",
    "Lerman, 1981": "Lerman, I. C. (1981). Classification et analyse ordinale des données. Dunod.",
    "Lerman, 1991": "Lerman, I. C. (1991). Foundations of the likelihood linkage analysis "
    "classification method. Applied Stochastic Models and Data Analysis, 7, 63–76.",
    "Lezhnina & Kismihók, 2022": "Lezhnina, O., & Kismihók, G. (2022). Latent class cluster "
    "analysis: Selecting the number of clusters. MethodsX, 9, 101747.",
    "Lukočienė et al., 2010": "Lukočienė, O., Varriale, R., & Vermunt, J. K. (2010). The "
    "simultaneous decision(s) about the number of lower- and higher-level classes in multilevel "
    "latent class analysis. Sociological Methodology, 40(1), 247–283.",
    "Manly & Rayner, 1987": "Manly, B. F. J., & Rayner, J. C. W. (1987). The comparison of sample "
    "covariance matrices using likelihood ratio tests. Biometrika, 74(4), 841–847.",
    "Marbac & Sedki, 2017": "Marbac, M., & Sedki, M. (2017). Variable selection for model-based "
    "clustering using the integrated complete-data likelihood. Statistics and Computing, 27(4), "
    "1049–1063.",
    "Marbac et al., 2020": "Marbac, M., Sedki, M., & Patin, T. (2020). Variable selection for "
    "mixed data clustering: Application in human population genomics. Journal of Classification, "
    "37(1), 124–142.",
    "Matusita, 1955": "Matusita, K. (1955). Decision rules, based on the distance, for problems "
    "of fit, two samples, and estimation. The Annals of Mathematical Statistics, 26(4), 631–640.",
    "McLachlan & Peel, 2000": "McLachlan, G. J., & Peel, D. (2000). Finite mixture models. Wiley.",
    "Jones & Pewsey, 2009": "Jones, M. C., & Pewsey, A. (2009). Sinh-arcsinh distributions. "
    "Biometrika, 96(4), 761–780.",
    "Lindsay et al., 1991": "Lindsay, B., Clogg, C. C., & Grego, J. (1991). Semiparametric "
    "estimation in the Rasch model and related exponential response models, including a simple "
    "latent class model for item analysis. Journal of the American Statistical Association, "
    "86(413), 96–107.",
    "Lubke & Neale, 2006": "Lubke, G., & Neale, M. C. (2006). Distinguishing between latent "
    "classes and continuous factors: Resolution by maximum likelihood? Multivariate Behavioral "
    "Research, 41(4), 499–532.",
    "Lo et al., 2001": "Lo, Y., Mendell, N. R., & Rubin, D. B. (2001). Testing the number of "
    "components in a normal mixture. Biometrika, 88(3), 767–778.",
    "McLachlan, 1987": "McLachlan, G. J. (1987). On bootstrapping the likelihood ratio test "
    "statistic for the number of components in a normal mixture. Applied Statistics, 36(3), "
    "318–324.",
    "Moustaki & Knott, 2000": "Moustaki, I., & Knott, M. (2000). Generalized latent trait "
    "models. Psychometrika, 65(3), 391–411.",
    "Morris et al., 2019": "Morris, T. P., White, I. R., & Crowther, M. J. (2019). Using "
    "simulation studies to evaluate statistical methods. Statistics in Medicine, 38(11), "
    "2074–2102.",
    "Muthén & Shedden, 1999": "Muthén, B., & Shedden, K. (1999). Finite mixture modeling with "
    "mixture outcomes using the EM algorithm. Biometrics, 55(2), 463–469.",
    "Nagin, 1999": "Nagin, D. S. (1999). Analyzing developmental trajectories: A semiparametric, "
    "group-based approach. Psychological Methods, 4(2), 139–157.",
    "Oberski et al., 2013": "Oberski, D. L., van Kollenburg, G. H., & Vermunt, J. K. (2013). A "
    "Monte Carlo evaluation of three methods to detect local dependence in binary data latent "
    "class models. Advances in Data Analysis and Classification, 7(3), 267–279.",
    "Olsson, 1979": "Olsson, U. (1979). Maximum likelihood estimation of the polychoric "
    "correlation coefficient. Psychometrika, 44(4), 443–460.",
    "Phipson & Smyth, 2010": "Phipson, B., & Smyth, G. K. (2010). Permutation p-values should "
    "never be zero: Calculating exact p-values when permutations are randomly drawn. Statistical "
    "Applications in Genetics and Molecular Biology, 9(1), Article 39.",
    "Newman & Girvan, 2004": "Newman, M. E. J., & Girvan, M. (2004). Finding and evaluating "
    "community structure in networks. Physical Review E, 69(2), 026113.",
    "Rao & Scott, 1984": "Rao, J. N. K., & Scott, A. J. (1984). On chi-squared tests for multiway "
    "contingency tables with cell proportions estimated from survey data. The Annals of "
    "Statistics, 12(1), 46–60.",
    "Rocke, 1989": "Rocke, D. M. (1989). Bootstrap Bartlett adjustment in seemingly unrelated "
    "regression. Journal of the American Statistical Association, 84(406), 598–601.",
    "Rousseeuw, 1987": "Rousseeuw, P. J. (1987). Silhouettes: A graphical aid to the "
    "interpretation and validation of cluster analysis. Journal of Computational and Applied "
    "Mathematics, 20, 53–65.",
    "Schwarz, 1978": "Schwarz, G. (1978). Estimating the dimension of a model. The Annals of "
    "Statistics, 6(2), 461–464.",
    "Shimodaira, 2002": "Shimodaira, H. (2002). An approximately unbiased test of phylogenetic "
    "tree selection. Systematic Biology, 51(3), 492–508.",
    "Stekhoven & Bühlmann, 2012": "Stekhoven, D. J., & Bühlmann, P. (2012). MissForest: "
    "Non-parametric missing value imputation for mixed-type data. Bioinformatics, 28(1), 112–118.",
    "Varadhan & Roland, 2008": "Varadhan, R., & Roland, C. (2008). Simple and globally "
    "convergent methods for accelerating the convergence of any EM algorithm. Scandinavian "
    "Journal of Statistics, 35(2), 335–353.",
    "Vermunt, 2003": "Vermunt, J. K. (2003). Multilevel latent class models. Sociological "
    "Methodology, 33(1), 213–239.",
    "Vermunt, 2010": "Vermunt, J. K. (2010). Latent class modeling with covariates: Two improved "
    "three-step approaches. Political Analysis, 18(4), 450–469.",
    "Ward, 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. "
    "Journal of the American Statistical Association, 58(301), 236–244.",
    "Westfall & Young, 1993": "Westfall, P. H., & Young, S. S. (1993). Resampling-based multiple "
    "testing: Examples and methods for p-value adjustment. Wiley.",
}


def cited_in(text: str) -> list[str]:
    """The works that the text cites, in full and in alphabetical order."""
    return sorted((work for words, work in WORKS.items() if words in text), key=str.casefold)
