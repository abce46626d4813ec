"""What this process has learned of each model, and the load that it is putting on each provider."""

from collections import Counter, deque
from dataclasses import dataclass, field
from functools import lru_cache

from ibid_services.model_gateway.table import Provider

_LATE_WITHOUT_HISTORY = 3.0
_EARLIEST, _LATEST = 1.5, 45.0


@dataclass
class Habits:
    first_token_seconds: deque[float] = field(default_factory=lambda: deque(maxlen=24))
    refused: frozenset[str] = frozenset()
    # The window that an overflow revealed.
    window: int | None = None
    omits_opening_tag: bool = False

    def late_after(self) -> float:
        """Twice the upper quartile, which the stalls themselves are too few to move."""
        if not (recent := sorted(self.first_token_seconds)):
            return _LATE_WITHOUT_HISTORY
        return min(max(2 * recent[len(recent) * 3 // 4], _EARLIEST), _LATEST)


class Experience:
    def __init__(self) -> None:
        # By `provider/id`. Bounded, since a request may name any id.
        self.habits = lru_cache(256)(lambda _name: Habits())
        self.calls: Counter[str] = Counter()
        self.races: Counter[str] = Counter()

    def may_race_on(self, provider: Provider) -> bool:
        """When every call is late the provider is slow, and doubling its load would not help."""
        return not provider.local and self.races[provider.name] < 2 + self.calls[provider.name] // 4
