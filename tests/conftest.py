"""What holds for every test."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--chaos-runs", type=int, default=4, help="how many runs the chaos test makes")
    parser.addoption("--real-model", metavar="PROVIDER/ID", help="for e2e/test_real_model.py")


def pytest_ignore_collect(collection_path, config):
    if collection_path.name == "test_real_model.py" and not config.getoption("--real-model"):
        return True
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
