"""The places where runners execute."""

from kemrig.building.compilers import THIS_ARCH
from kemrig.core.errors import UsageError, unknown_name
from kemrig.core.workspace import Workspace
from kemrig.emulator.cores import AARCH64_CORES
from kemrig.platforms.base import Platform
from kemrig.platforms.cortex_m.base import EmulatedM4
from kemrig.platforms.cortex_m.flashed import FlashedBoard
from kemrig.platforms.cortex_m.mps2 import Mps2
from kemrig.platforms.emulated import EmulatedA72, Qemu, QemuWithCrypto, platform_of
from kemrig.platforms.hosts import FlashedHost, Host, host_files, read_host, validated
from kemrig.platforms.native import Native
from kemrig.platforms.overrides import SEPARATOR, overridden
from kemrig.platforms.ssh.board import Board, BuildingBoard

_EMULATED = [platform_of(core) for core in AARCH64_CORES]
_KINDS: list[type[Platform]] = [Native, *_EMULATED, Qemu, QemuWithCrypto, EmulatedM4, Mps2]
BUILT_IN = {kind.name: kind for kind in _KINDS}
DEFAULT = Native.name if THIS_ARCH == "aarch64" else EmulatedA72.name


def choose(
    workspace: Workspace,
    names: list[str],
    destinations: list[str],
    build_on_board: bool = False,
    uart: str | None = None,
    modelled_board: str | None = None,
) -> list[Platform]:
    """The platforms that -p and --host name, or else the default. None is open yet.

    emu-m4 imitates `modelled_board`, unless its name sets another."""

    def board(name: str, host: Host | FlashedHost, from_file: bool) -> Platform:
        if isinstance(host, FlashedHost):
            return FlashedBoard(name, host, uart)
        if build_on_board or host.build_on_board:
            return BuildingBoard(name, host.model_copy(update={"build_on_board": True}), from_file)
        return Board(name, host, from_file)

    def built_in(name: str) -> Platform:
        platform = BUILT_IN[name]()
        if isinstance(platform, EmulatedM4) and modelled_board:
            platform.imitate(modelled_board)
        return platform

    files = host_files(workspace.hosts)
    chosen: list[Platform] = []
    if not names and not destinations:
        names = [DEFAULT]
    for name in dict.fromkeys(names):
        base, _, settings = name.partition(SEPARATOR)
        if name in BUILT_IN:
            chosen.append(built_in(name))
        elif base in BUILT_IN:
            platform = overridden(built_in(base), settings)
            if all(platform.name != other.name for other in chosen):  # in another spelling
                chosen.append(platform)
        elif name in files:
            chosen.append(board(name, read_host(files[name]), from_file=True))
        else:
            raise unknown_name("platform", name, [*BUILT_IN, *files])
    for name in dict.fromkeys(destinations):
        chosen.append(board(name, validated({"host": name}, "--host"), from_file=False))
    if uart and sum(isinstance(platform, FlashedBoard) for platform in chosen) != 1:
        raise UsageError("-u names the serial port of one flashed board", "choose one with -p")
    return chosen
