import pytest

from neuralca_gym.data.fuels import BURNABLE_CODES, FUEL_NAMES


@pytest.mark.parametrize(
    ("code", "name"),
    [(91, "NB1"), (98, "NB8"), (104, "GR4"), (124, "GS4"), (149, "SH9"), (165, "TU5"), (181, "TL1"), (204, "SB4")],
)
def test_codes_have_their_published_names(code, name):
    assert FUEL_NAMES[code] == name


def test_forty_models_burn_and_five_do_not():
    assert len(set(BURNABLE_CODES)) == 40
    assert set(FUEL_NAMES) - set(BURNABLE_CODES) == {91, 92, 93, 98, 99}
