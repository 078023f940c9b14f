from .frozen_json import to_json as to_json
from .overlap import corner_threshold as corner_threshold
from .risk.probability import Calibration as Calibration
from .risk.ridge import Design as Design
from .risk.ridge import ridge_step as ridge_step
from .van_vliet import Features as Features
from .van_vliet import Levels as Levels
