"""The papers and books that reports cite."""

ECKART_YOUNG = (
    "Eckart, C. and Young, G. (1936). The approximation of one matrix by another of lower rank. "
    "Psychometrika 1, 211–218."
)
GAVISH_DONOHO_2014 = (
    "Gavish, M. and Donoho, D. L. (2014). The optimal hard threshold for singular values is 4/√3. "
    "IEEE Transactions on Information Theory 60, 5040–5053."
)
GAVISH_DONOHO_2017 = (
    "Gavish, M. and Donoho, D. L. (2017). Optimal shrinkage of singular values. "
    "IEEE Transactions on Information Theory 63, 2137–2152."
)
TRAN = (
    "Tran, T. D., Liang, J. and Tu, C. (2003). Lapped transform via time-domain pre- and post-filtering. "
    "IEEE Transactions on Signal Processing 51, 1557–1571."
)
JOLLIFFE = "Jolliffe, I. T. (2002). Principal Component Analysis, 2nd edition. Springer."
VON_LUXBURG = "von Luxburg, U. (2007). A tutorial on spectral clustering. Statistics and Computing 17, 395–416."
ZELNIK_MANOR = "Zelnik-Manor, L. and Perona, P. (2004). Self-tuning spectral clustering. NIPS 17."
CHEN_CAI = "Chen, X. and Cai, D. (2011). Large scale spectral clustering with landmark-based representation. AAAI 25."
LIM_TEH = "Lim, Y. J. and Teh, Y. W. (2007). Variational Bayesian approach to movie rating prediction. KDD Cup."
STECK = "Steck, H. (2019). Embarrassingly shallow autoencoders for sparse data. The Web Conference, 3251–3257."
HARRINGTON = "Harrington, P. (2012). Machine Learning in Action, chapter 14. Manning."
DEERWESTER = (
    "Deerwester, S., Dumais, S. T., Furnas, G. W., Landauer, T. K. and Harshman, R. (1990). Indexing by latent "
    "semantic analysis. Journal of the American Society for Information Science 41, 391–407."
)
ROBERTSON = (
    "Robertson, S. and Zaragoza, H. (2009). The probabilistic relevance framework: BM25 and beyond. "
    "Foundations and Trends in Information Retrieval 3, 333–389."
)
OLIVER = (
    "Oliver, N. M., Rosario, B. and Pentland, A. P. (2000). A Bayesian computer vision system for modeling human "
    "interactions. IEEE Transactions on Pattern Analysis and Machine Intelligence 22, 831–843."
)
CANDES = (
    "Candès, E. J., Li, X., Ma, Y. and Wright, J. (2011). Robust principal component analysis? "
    "Journal of the ACM 58(3), article 11."
)
