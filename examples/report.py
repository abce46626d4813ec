"""A report in three lines. With `ibid serve` running: python examples/report.py"""

from ibid import Client

run = Client().ask("How does Ibid check a sentence?", files=["docs"], no_web=True)
print(run.report.markdown)
