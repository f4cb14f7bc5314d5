"""From what the user selected to the cells to run, and the reasons for those left out."""

from kemrig.plan.cells import Cell, Skip, obstacle, platform_failure
from kemrig.plan.planning import Plan, planned
from kemrig.plan.selection import Selection

__all__ = ["Cell", "Plan", "Selection", "Skip", "obstacle", "planned", "platform_failure"]
