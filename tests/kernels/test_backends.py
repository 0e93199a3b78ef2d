"""How a backend is chosen at import."""

import pytest
from helpers.processes import output_of, run_python

from fastlife import _kernels

NAME_IT = "import fastlife; print(fastlife.backend())"
WITHOUT_EXTENSION = (
    "import sys; sys.modules['fastlife._kernels.compiled.extension'] = None; " + NAME_IT
)


def test_the_best_is_the_default():
    assert output_of(NAME_IT, FASTLIFE_BACKEND="") == _kernels.usable()[0] != "python"


def test_each_can_be_forced(backend):
    assert output_of(NAME_IT, FASTLIFE_BACKEND=backend) == backend


@pytest.mark.parametrize("name", sorted({"avx512", "neon", "gpu"} - set(_kernels.usable())))
def test_one_that_cannot_run_is_an_error(name):
    error = run_python(NAME_IT, FASTLIFE_BACKEND=name).stderr
    assert f"ImportError: FASTLIFE_BACKEND is '{name}', which cannot run here" in error


def test_a_missing_extension_warns_once():
    result = run_python(WITHOUT_EXTENSION, FASTLIFE_BACKEND="")
    assert result.stdout.strip() == "python"
    assert result.stderr.count("RuntimeWarning") == 1
    assert "slower" in result.stderr


def test_a_missing_extension_when_forced():
    assert (
        "extension is missing" in run_python(WITHOUT_EXTENSION, FASTLIFE_BACKEND="portable").stderr
    )
    assert not run_python(WITHOUT_EXTENSION, FASTLIFE_BACKEND="python").stderr
