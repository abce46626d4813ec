"""Runs to export. The town and its bridge are invented."""

from datetime import UTC, datetime

from ibid.report.markdown import report_markdown
from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Citation, Claim, Code, Contradiction, Report, Section
from ibid.v1.run_pb2 import Run

WORDS = {
    "en": {
        "title": "Repairing or replacing the Marlow Sound bridge",
        "question": "Should the county repair the bridge or build a new one?",
        "headings": ["Summary", "Condition of the bridge", "What each option costs"],
        "supported": "The bridge opened in 1932 and now carries about 18,000 vehicles a day.",
        "uncertain": "Salt has weakened a third of the cables since the last inspection.",
        "analysis": "On balance, repair looks like the safer choice for the next decade.",
        "quote": "Opened in 1932, the crossing is used by some 18,000 vehicles on an average day.",
        "columns": ["Option", "Cost", "Effect on traffic"],
        "cells": ["Repair", "£41 million", "One lane closes for two summers"],
        "gap": "No figures for upkeep after 2040 were found.",
    },
    "zh": {
        "title": "马洛海峡大桥：维修还是重建",
        "question": "应当维修大桥，还是新建一座？",
        "headings": ["摘要", "大桥现状", "各方案的成本"],
        "supported": "大桥于1932年通车，目前每天约有18,000辆车通行。",
        "uncertain": "自上次检查以来，盐分已使三分之一的缆索强度下降。",
        "analysis": "总体来看，未来十年维修是更稳妥的选择。",
        "quote": "该桥1932年建成通车，日均车流量约为18,000辆。",
        "columns": ["方案", "成本", "对交通的影响"],
        "cells": ["维修", "4100万英镑", "两个夏季封闭一条车道"],
        "gap": "未找到2040年以后的养护数据。",
    },
    "ar": {
        "title": "جسر مضيق مارلو: الترميم أم الاستبدال",
        "question": "هل ينبغي ترميم الجسر أم بناء جسر جديد؟",
        "headings": ["الملخص", "حالة الجسر", "تكلفة كل خيار"],
        "supported": "افتتح الجسر عام 1932 وتعبره اليوم نحو 18,000 مركبة يوميا.",
        "uncertain": "أضعف الملح ثلث الكابلات منذ آخر فحص أجرته شركة Marlow Works في الشتاء.",
        "analysis": "يبدو الترميم في المجمل الخيار الأسلم للعقد المقبل.",
        "quote": "يستخدم الجسر الذي افتتح عام 1932 نحو 18,000 مركبة في اليوم.",
        "columns": ["الخيار", "التكلفة", "الأثر على المرور"],
        "cells": ["الترميم", "41 مليون جنيه", "إغلاق مسار واحد لصيفين"],
        "gap": "لم يعثر على أرقام للصيانة بعد عام 2040.",
    },
}


def a_run(language="en", paragraphs=1, **changes):
    """A report with every kind of block and mark."""
    words = WORDS[language] | changes
    web = Citation(source=1, quote=words["quote"])
    file = Citation(source=2, quote=words["quote"], page=7)
    prose = [
        {
            "text": words["supported"],
            "verdict": "SUPPORTED",
            "score": 0.93,
            "citations": [web, file],
        },
        {"text": words["uncertain"], "verdict": "UNCERTAIN", "score": 0.5, "citations": [web]},
        {"text": words["analysis"], "verdict": "ANALYSIS"},
    ]
    row = {"text": " | ".join(words["cells"]), "cells": words["cells"], "columns": words["columns"]}
    claims = [
        *(Claim(section="0", block=n, form="BULLET", **said) for n, said in enumerate(prose)),
        *(Claim(section="1", block=n, **said) for n in range(paragraphs) for said in prose),
        *(Claim(section="2", form="TABLE_ROW", **said | row) for said in prose),
    ]
    report = Report(
        title=words["title"],
        language=language,
        sections=[Section(id=str(n), heading=text) for n, text in enumerate(words["headings"])],
        claims=claims,
        sources=[
            Source(
                number=1,
                title=words["headings"][1],
                url=words.get("url", "https://roads.example/bridge"),
                domain="roads.example",
                published="2024-05-01",
            ),
            Source(number=2, title="Inspection report", file_name="inspection.pdf"),
        ],
        gaps=[words["gap"]],
        contradictions=[Contradiction(stronger=web, weaker=file, reason="The first is newer.")],
        follow_ups=[words["question"]],
    )
    code = words.get("code", "def cost(years):\n    return 41 + 0.8 * years")
    report.sections[2].code.append(Code(language="python", text=code))
    report.markdown = report_markdown(report)
    run = Run(id="r1", question=words["question"], state="COMPLETE", report=report)
    run.created.FromDatetime(datetime(2026, 3, 9, tzinfo=UTC))
    return run
