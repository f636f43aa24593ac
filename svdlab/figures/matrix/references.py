"""The papers that the Matrix page's reports cite, beside the shared ones."""

GOLUB_HEATH_WAHBA = (
    "Golub, G. H., Heath, M. and Wahba, G. (1979). Generalized cross-validation as a method for choosing a good ridge "
    "parameter. Technometrics 21, 215–223."
)
HANSEN = "Hansen, P. C. (1987). The truncated SVD as a method for regularization. BIT 27, 534–553."
