"""What a fire can destroy, read from the fuel layer."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.landscape import URBAN, Landscape

BLOCK_CELLS = 7
BUILT_UP_SHARE = 0.82  # of a block; a freeway five cells wide fills less
STREET_GAP_CELLS = 4  # the widest garden or woodlot between two streets of one neighbourhood
NEIGHBOURHOOD_CELLS = 13  # wider than a hairpin bend or two roads side by side


def settlements(landscape: Landscape) -> NDArray[np.float32]:
    """1 on the urban cells of settlements, 0 on roads and elsewhere; shape (rows, columns).

    LANDFIRE gives roads and buildings the same code, so shape tells them apart: a settlement is a mostly urban block
    or a mesh of close streets, and a road is too narrow to be either.
    """
    if landscape.fuel_model is None:
        return np.zeros(landscape.shape, np.float32)
    # The margin keeps the map's edge from passing for one side of a street mesh.
    margin = NEIGHBOURHOOD_CELLS
    urban = np.pad(landscape.fuel_model == URBAN, margin)
    urban_share = ndimage.uniform_filter(urban, BLOCK_CELLS, np.float32)
    blocks = ndimage.maximum_filter(urban_share > BUILT_UP_SHARE, BLOCK_CELLS)
    meshes = ndimage.grey_opening(ndimage.grey_closing(urban, STREET_GAP_CELLS + 1), NEIGHBOURHOOD_CELLS)
    with_fringe = ndimage.maximum_filter(blocks | meshes, 3)
    return (urban & with_fringe)[margin:-margin, margin:-margin].astype(np.float32)
