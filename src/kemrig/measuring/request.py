"""What a command asks to have measured, and how."""

from dataclasses import dataclass, field

from kemrig.core.errors import UsageError, require_known
from kemrig.core.values import DEFAULT_TIMEOUT, Event
from kemrig.measuring.sampling import Policy
from kemrig.runner import counters


@dataclass(frozen=True)
class Request:
    speed: bool = True
    every_kernel: bool = False  # and stage; otherwise only the headline kernel
    stack: bool = False
    hashing: bool = False
    size: bool = False
    counter: str = "auto"
    events: tuple[Event, ...] = ()
    policy: Policy = field(default_factory=Policy)
    timeout: float = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        choices = ["auto", *(c.name for c in counters.COUNTERS.values() if c.origin == "measured")]
        require_known("counter", [self.counter], choices)
        if self.events and not self.speed:
            raise UsageError("events are counted with the timings", "drop --nospeed or --event")
