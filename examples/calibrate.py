"""Calibrate on a fire's first observations and forecast the rest: python examples/calibrate.py FIRE KNOWN [EPOCHS]"""

import sys

from neuralca_gym.calibration.recipes import calibrate, preset
from neuralca_gym.data.folder import read_fire
from neuralca_gym.forecast.comparison import compare, describe
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.storage import save_model

fire, known = read_fire(sys.argv[1]), int(sys.argv[2])
recipe = preset("front", epochs=int(sys.argv[3]) if len(sys.argv) > 3 else None)
model, history = calibrate([fire.first(known)], recipe, progress=True)
save_model(model, "mine.npz")  # for gym.make(..., model="mine.npz") and --model
print(describe(compare(forecast(fire, known, model=model)).means))
