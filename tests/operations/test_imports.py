"""A cold start pays for every library that is loaded."""

import subprocess
import sys
from pathlib import Path

import pytest

FUNCTIONS = Path(__file__).parents[2] / "functions"
LAYERS = Path(__file__).parents[2] / "layers"
DOCUMENT_LIBRARIES = {"PIL", "numpy", "onnxruntime", "openpyxl", "pikepdf", "pyhanko", "pypdf", "pypdfium2"}
DOCUMENT_LIBRARIES |= {"fontTools", "rapidfuzz", "textractor", "zxingcpp"}
CLIENT_LIBRARIES = {"click", "httpx", "ministack", "rich"}


def loaded_by(modules):
    code = f"import sys, {modules}; print(*sys.modules)"
    environment = {"PYTHONPATH": str(FUNCTIONS), "AWS_EC2_METADATA_DISABLED": "true"}
    return set(subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split())


@pytest.mark.parametrize("function", ["api", "validate"])
def test_a_light_function_starts_without_document_or_client_libraries(function):
    loaded = loaded_by(f"{function}.app")
    assert "boto3" in loaded
    assert not loaded & (DOCUMENT_LIBRARIES | CLIENT_LIBRARIES)


def test_inspecting_an_upload_loads_only_its_two_parsers():
    assert loaded_by("validate.app, paperlane.documents.intake") & DOCUMENT_LIBRARIES == {"PIL", "pikepdf"}


def test_a_layer_that_seals_brings_the_time_zones_that_pyhanko_needs():
    layers = [path.read_text().lower().splitlines() for path in LAYERS.glob("*/requirements.txt")]
    packages = [{line.partition("==")[0] for line in lines} for lines in layers]
    sealing = [names for names in packages if "pyhanko" in names]
    assert sealing and all("tzdata" in names for names in sealing)

    without_system_zones = {"PYTHONTZPATH": ""}
    subprocess.run([sys.executable, "-c", "import pyhanko.sign.signers"], env=without_system_zones, check=True)
