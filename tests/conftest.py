import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real fires, landscapes and reference outputs, which is not part of the repository."""
    folder = Path(os.environ.get("NEURALCA_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if (folder / "fires").is_dir():
        return folder
    reason = f"no real data in {folder}; set NEURALCA_TEST_DATA"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Keep tests out of the user's caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEURALCA_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("JAX_COMPILATION_CACHE_DIR", str(tmp_path_factory.mktemp("compiled")))
        yield
