"""The models that one call may still try, and what each failure changes about that."""

import random
import time
from dataclasses import dataclass, replace

from ibid_services.model_gateway.experience import Habits
from ibid_services.model_gateway.failures import Cure, Failure, refused_parameter, stated_window
from ibid_services.model_gateway.prompting import Fit, Prompt
from ibid_services.model_gateway.table import Model

_BACK_OFF_SECONDS = (0.5, 2.0)


@dataclass(eq=False)
class Candidate:
    model: Model
    habits: Habits
    fit: Fit
    # One try, and one retry.
    tries: int = 2
    # A request that was reworded is a new one, so these are counted apart.
    rewordings: int = 3
    not_before: float = 0
    # Whether it failed lately, in this call or another, so that the others go first.
    shaky: bool = False
    problem: str = ""

    def failed(self, failure: Failure, prompt: Prompt) -> None:
        self.problem = failure.detail
        if self.rewordings and (reworded := self._reworded(failure, prompt)) != self.fit:
            self.fit, self.rewordings = reworded, self.rewordings - 1
            return
        self.tries = self.tries - 1 if failure.cure in (Cure.RETRY, Cure.ROTATE) else 0
        self.shaky = True
        self.not_before = time.monotonic() + max(failure.wait, random.uniform(*_BACK_OFF_SECONDS))

    def _reworded(self, failure: Failure, prompt: Prompt) -> Fit:
        fit, size = self.fit, prompt.tokens + prompt.most_output
        match failure.cure:
            case Cure.SHORTER_PROMPT:
                stated = stated_window(failure)
                if stated and stated < size:
                    self.habits.window = stated
                    return replace(fit, window=stated)
                return replace(fit, window=size * 2 // 3)
            case Cure.LONGER_ANSWER if fit.stretch == 1:
                return replace(fit, stretch=3)
            case Cure.FEWER_PARAMETERS if parameter := refused_parameter(failure.said):
                self.habits.refused |= {parameter}
                return replace(fit, refused=fit.refused | {parameter})
            case Cure.REPAIR if not fit.complaint:
                return replace(fit, complaint=failure.said)
        return fit


class Lineup:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self.candidates: list[Candidate] = []

    def add(self, model: Model, habits: Habits, answer_tokens: int) -> None:
        if all(candidate.model.name != model.name for candidate in self.candidates):
            window = min(model.context, habits.window or model.context)
            fit = Fit(window, answer_tokens, habits.refused)
            self.candidates.append(Candidate(model, habits, fit))

    def remaining(self) -> list[Candidate]:
        """Best first. One whose wait outlasts the deadline is left out."""
        left = [c for c in self.candidates if c.tries > 0 and c.not_before < self._deadline]
        return sorted(left, key=lambda candidate: candidate.shaky)

    def problems(self) -> str:
        return "; ".join(f"{c.model.name}: {c.problem}" for c in self.candidates if c.problem)
