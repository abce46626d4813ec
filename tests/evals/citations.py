"""What reaches the reader when the simulated model falsifies a fifth of its sentences.

That model otherwise copies its sources, so a citation is right if its source holds the sentence.
"""

import tempfile
from pathlib import Path
from statistics import fmean

from ibid.text.words import folded
from ibid.v1.report_pb2 import Claim
from ibid.v1.research_pb2 import GetSourceRequest
from tests.research import researching
from tests.stack import as_user
from tests.testbed import running_testbed

REPORTS = 10


async def rightly_cited(ibid, run, claim):
    wanted = GetSourceRequest(id=run.id, number=claim.citations[0].source)
    return folded(claim.text) in folded((await ibid.api.GetSource(wanted)).text)


async def scores() -> dict[str, float]:
    precise, caught, passed = [], [], []
    with tempfile.TemporaryDirectory() as home, as_user():
        async with running_testbed() as bed, researching(Path(home), **bed.one_model()) as ibid:
            for seed in range(REPORTS):
                await bed.reset()
                await bed.control(seed=seed, rules=[{"fault": "fabricate", "p": 0.2}])
                run, stats = await ibid.research(), await bed.stats()
                supported = [c for c in run.report.claims if c.verdict == Claim.SUPPORTED]
                precise += [await rightly_cited(ibid, run, claim) for claim in supported]
                unmarked = {
                    folded(c.text) for c in run.report.claims if c.verdict != Claim.UNCERTAIN
                }
                false = [f for f in stats["fabrications"] if not f["kind"].endswith("citation")]
                caught += [folded(planted["sentence"]) not in unmarked for planted in false]
                sound = {folded(s) for call in stats["timeline"] for s in call["sound_sentences"]}
                judged = [*run.report.claims, *run.report.receipt.rejected]
                passed += [c.verdict == Claim.SUPPORTED for c in judged if folded(c.text) in sound]
    return {
        "citation precision": fmean(precise),
        "false sentences withheld or marked": fmean(caught),
        "sound sentences SUPPORTED": fmean(passed),
    }
