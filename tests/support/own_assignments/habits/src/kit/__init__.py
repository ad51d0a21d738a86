from .grids import copy_grid, total
from .queue import Bag, Point
