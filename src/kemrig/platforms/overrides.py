"""An emulated core with other parameters, named as in `-p emu-a72:misprediction=20,data_miss=30`.

The overrides are part of the platform's name. So every table, file and comparison keeps their
figures apart from those of the calibrated model.
"""

import re
from dataclasses import replace

from kemrig.core.errors import UsageError
from kemrig.emulator.cores.core import Value
from kemrig.platforms.base import Platform
from kemrig.platforms.cortex_m.base import EmulatedM4
from kemrig.platforms.emulated import Embedded

SEPARATOR = ":"
_BOARD = "board"  # the one setting that is no number
_SETTING = re.compile(rf"\s*(?:({_BOARD})\s*=\s*([\w-]+)|([\w-]+)\s*=\s*(-?[0-9]{{1,9}}))\s*")


def overridden(platform: Platform, settings: str) -> Embedded:
    """Changes this instance of the platform. `settings` is what follows the colon."""
    if not isinstance(platform, Embedded):
        raise UsageError(f"{platform.name} is no model, so it has no parameters", "choose an emu-*")
    values = dict(sorted(_parse(platform.name, settings).items()))
    platform.name += SEPARATOR + ",".join(f"{name}={value}" for name, value in values.items())
    if board := values.pop(_BOARD, None):
        if not isinstance(platform, EmulatedM4):
            raise UsageError(f"only {EmulatedM4.name} imitates boards", f"leave out {_BOARD}=")
        platform.imitate(board)
    if values:
        _set_parameters(platform, {name: int(value) for name, value in values.items()})
    return platform


def _set_parameters(platform: Embedded, values: dict[str, int]) -> None:
    core = platform.model
    core.settings(values)  # which refuses unknown names, and values out of range
    changed = {name: Value(number, "assumed") for name, number in values.items()}
    changes = (f"{name} is {n}, not {core.parameters[name].number}" for name, n in values.items())
    platform.model = replace(
        core, platform=platform.name, parameters={**core.parameters, **changed}
    )
    platform.machine = replace(platform.machine, cpu=f"{platform.machine.cpu}, uncalibrated")
    platform.notes = (f"the model is overridden, and so uncalibrated: {'; '.join(changes)}",)


def _parse(platform: str, settings: str) -> dict[str, str]:
    """Each name and value in its usual spelling."""
    values: dict[str, str] = {}
    for setting in settings.split(","):
        if not (found := _SETTING.fullmatch(setting.lower())):
            raise UsageError(
                f"cannot read '{setting}' as a parameter of {platform}",
                f"write {platform}:NAME=NUMBER, with whole numbers and commas between settings; "
                f"`kemrig model {platform}` lists the names",
            )
        name = found[1] or found[3].replace("-", "_")
        value = found[2] or str(int(found[4]))
        if values.setdefault(name, value) != value:
            raise UsageError(f"{name} is set to both {values[name]} and {value}", "give it once")
    return values
