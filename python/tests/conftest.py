import collections
import os
from pathlib import Path

import pytest

import zlane


def pytest_terminal_summary(terminalreporter):
    reasons = collections.Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{reason} ({count} tests)")


def usable(kind):
    """The ID of the first device of a kind that works. Without one, the test is skipped or fails."""
    found = [info for info in zlane.devices() if info.id.startswith(kind)]
    for info in found:
        if not info.problem:
            return info.id
    required = kind in os.environ.get("ZLANE_TEST_REQUIRE", "").split(",")
    return (pytest.fail if required else pytest.skip)(f"no {kind} device: {found[0].problem}")


@pytest.fixture(scope="session", params=["cpu", "vulkan", "cuda"])
def device(request):
    return usable(request.param)


@pytest.fixture(scope="session", params=["vulkan", "cuda"])
def gpu(request):
    return usable(request.param)


@pytest.fixture(scope="session")
def cuda():
    return usable("cuda")


@pytest.fixture
def torch(cuda):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("ZLANE_TEST_DATA"):
        pytest.skip("ZLANE_TEST_DATA is not set")
    return Path(os.environ["ZLANE_TEST_DATA"])
