from .api.background import background as background
from .api.clustering import SpectralClustering as SpectralClustering
from .api.compress import compress as compress
from .api.denoise import denoise as denoise
from .api.engine import svd as svd
from .api.matrix.estimators import LowRankImputer as LowRankImputer
from .api.matrix.estimators import TruncatedSVD as TruncatedSVD
from .api.matrix.functions import complete as complete
from .api.matrix.functions import decompose as decompose
from .api.matrix.functions import solve as solve
from .api.matrix.functions import split as split
from .api.pca import PCA as PCA
from .api.recommender import Recommender as Recommender
from .api.search import SearchIndex as SearchIndex
from .api.tables import read_observations as read_observations
from .api.tables import read_table as read_table
from .errors import InputError as InputError
from .errors import InputNote as InputNote

__version__: str
