"""Write rothermel.json with pyretechnics, which nothing else needs. It pins an old NumPy, so give it its own Python:

python -m venv /tmp/pyre && /tmp/pyre/bin/pip install pyretechnics
/tmp/pyre/bin/python neuralca_gym/calibration/make_rothermel_table.py
"""

import json
import math
from pathlib import Path

# Assumptions. Scott and Burgan's scenario D2L2: dead 1, 10 and 100 hour, dead herbaceous, live herbaceous, live woody.
MOISTURE = (0.06, 0.07, 0.08, 0.06, 0.60, 0.90)
MIDFLAME_SHARE = 0.4 / 1.15  # of the 10 m wind: 1.15 brings it to 20 feet
WINDS_MS = (0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60)
SLOPES_DEG = tuple(range(0, 50, 5))


def main() -> None:
    from pyretechnics import fuel_models, surface_fire

    def head_fire(code: int, wind_ms: float = 0, slope_deg: float = 0) -> dict[str, float]:
        fuel = fuel_models.moisturize(fuel_models.get_fuel_model(code), MOISTURE)
        calm = surface_fire.calc_surface_fire_behavior_no_wind_no_slope(fuel)
        midflame, rise = wind_ms * MIDFLAME_SHARE * 60, math.tan(math.radians(slope_deg))
        return surface_fire.calc_surface_fire_behavior_max(calm, midflame, 0, rise, 0, False, "rothermel")

    def rounded(fire: dict[str, float], key: str = "max_spread_rate") -> float:
        return float(f"{fire[key]:.4g}")

    codes = [code for code in range(101, 205) if fuel_models.fuel_model_exists(code)]
    table = {
        "codes": codes,
        "winds_ms": WINDS_MS,
        "slopes_deg": SLOPES_DEG,
        "head_m_min_by_wind": [[rounded(head_fire(code, wind)) for wind in WINDS_MS] for code in codes],
        "head_m_min_by_slope": [[rounded(head_fire(code, 0, slope)) for slope in SLOPES_DEG] for code in codes],
    }
    Path(__file__).with_name("rothermel.json").write_text(json.dumps(table).replace("], ", "],\n") + "\n")


if __name__ == "__main__":
    main()
