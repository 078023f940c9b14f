from . import teaching as teaching
from . import write_up as write_up
from .markup import number as number
