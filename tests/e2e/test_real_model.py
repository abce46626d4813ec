"""Whether the prompts work on a real model, which the simulator cannot show. Opt in with:

    LLAMACPP_BASE_URL=http://127.0.0.1:8080/v1 pytest tests/e2e/test_real_model.py -s \
        --real-model llamacpp/default

The provider's key and address come from the environment. The web is still the simulated one.
"""

import pytest

from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Run
from tests.research import researching
from tests.stack import as_user, real_provider
from tests.testbed import TOPIC, running_testbed

pytestmark = pytest.mark.timeout(3600)


@pytest.fixture(scope="module")
async def ibid(tmp_path_factory, pytestconfig):
    model = real_provider(pytestconfig.getoption("--real-model"))
    async with (
        running_testbed() as bed,
        researching(tmp_path_factory.mktemp("real"), **bed.web() | model) as ibid,
    ):
        yield ibid


async def written(ibid, question, **request):
    with as_user():
        run = await ibid.research(question, **request)
    report = run.report
    print(f"\n{report.markdown}\n{run.usage}")
    for claim in report.receipt.rejected:
        print(f"REJECTED {claim.text} ({claim.reason})")
    for attempt in report.receipt.attempts:
        print(attempt.purpose, f"{attempt.usage.seconds:.0f} s", attempt.detail)
    assert run.state in (Run.COMPLETE, Run.PARTIAL), run.error
    by_the_model = {section.id for section in report.sections if not section.digest}
    supported = [c for c in report.claims if c.verdict == Claim.SUPPORTED]
    assert any(claim.section in by_the_model for claim in supported)
    assert all(claim.citations for claim in supported)
    return run


async def test_quick_starts_with_the_answer(ibid):
    question = "How many salmon returned to the River Orlen each year before the barrage?"
    run = await written(ibid, question, depth=Run.QUICK)
    assert "24,000" in run.report.claims[0].text


async def test_deep_follows_the_models_own_plan(ibid):
    run = await written(ibid, TOPIC, depth=Run.DEEP, words=450)
    assert run.report.receipt.attempts[0].purpose == "plan"
    assert len(run.plan.sections) >= 2


async def test_pro_has_its_agents_take_steps(ibid):
    run = await written(ibid, TOPIC, depth=Run.PRO, words=250, max_steps=2)
    steps = [a for a in run.report.receipt.attempts if a.purpose == "explore"]
    assert any(step.outcome == step.ANSWERED for step in steps)
