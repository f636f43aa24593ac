"""The paper that every report cites whose missing values were imputed."""

ILIN_RAIKO = (
    "Ilin, A. and Raiko, T. (2010). Practical approaches to principal component analysis in the presence of missing "
    "values. Journal of Machine Learning Research 11, 1957–2000."
)
