from . import benchmark as benchmark
from . import li_modules as li_modules
from . import li_prediction as li_prediction
from . import li_relevance as li_relevance
from . import van_vliet_modules as van_vliet_modules
from . import van_vliet_prediction as van_vliet_prediction
