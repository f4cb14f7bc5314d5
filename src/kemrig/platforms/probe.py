"""Learns a machine and its conditions from two shell scripts, which BusyBox can run too."""

import re

from kemrig.core.values import Machine
from kemrig.platforms.base import Conditions

MACHINE_SCRIPT = r"""
echo "kemrig.arch=$(uname -m)"
echo "kemrig.system=$(uname -s)"
echo "kemrig.kernel=$(uname -r)"
for name in /proc/device-tree/model /sys/class/dmi/id/product_name; do
    [ -r $name ] && echo "kemrig.board=$(tr -d '\000' <$name)"
done
sed -n -e 's/^processor.*: /processor /p' -e 's/^model name.*: /cpu /p' \
    -e 's/^CPU part.*: /part /p' -e 's/^Features.*: /features /p' -e 's/^flags.*: /features /p' \
    /proc/cpuinfo 2>/dev/null | while read -r key value; do
    [ "$key" = processor ] && core=$value
    echo "kemrig.$key=$value"
    echo "kemrig.$key$core=$value"
done
show() { [ -r "$2" ] && read -r value <"$2" && echo "kemrig.$1=$value"; }
cpus=/sys/devices/system/cpu
for cpu in $cpus/cpu[0-9]*; do
    show capacity${cpu##*cpu} $cpu/cpu_capacity
    show top_khz${cpu##*cpu} $cpu/cpufreq/cpuinfo_max_freq
done
show online $cpus/online
show isolated $cpus/isolated
show cpuset "/sys/fs/cgroup$(cat /proc/self/cpuset 2>/dev/null)/cpuset.cpus.effective"
sed -n 's/^Cpus_allowed_list:[^0-9]*/kemrig.allowed=/p' /proc/self/status 2>/dev/null
for pmu in /sys/bus/event_source/devices/*/cpus; do show pmu $pmu; done
if [ "$(uname -s)" = Darwin ]; then
    echo "kemrig.cpu=$(sysctl -n machdep.cpu.brand_string)"
    echo "kemrig.board=$(sysctl -n hw.model)"
    [ "$(uname -m)" = arm64 ] && echo "kemrig.features=aes sha3 sha512"
fi
"""

# A Pi's firmware has a get_throttled file in sysfs too, but reading it makes the kernel warn.
_CONDITIONS_SCRIPT = r"""
cpu=/sys/devices/system/cpu/cpu{core}
show() {{ [ -r "$2" ] && echo "kemrig.$1=$(cat "$2")"; }}
show governor $cpu/cpufreq/scaling_governor
show khz $cpu/cpufreq/scaling_cur_freq
show throttle_count $cpu/thermal_throttle/core_throttle_count
show millidegrees /sys/class/thermal/thermal_zone0/temp
for sensor in /sys/class/hwmon/*; do
    [ "$(cat $sensor/name 2>/dev/null)" = rpi_volt ] && show undervoltage $sensor/in0_lcrit_alarm
done
vcgencmd get_throttled 2>/dev/null | sed -n 's/^throttled=/kemrig.throttled=/p'
vcgencmd measure_clock arm 2>/dev/null | sed -n 's/^frequency.*=/kemrig.hz=/p'
"""

_ARM_PARTS = {
    "0xd03": "Cortex-A53",
    "0xd05": "Cortex-A55",
    "0xd07": "Cortex-A57",
    "0xd08": "Cortex-A72",
    "0xd09": "Cortex-A73",
    "0xd0a": "Cortex-A75",
    "0xd0b": "Cortex-A76",
    "0xd0c": "Neoverse N1",
    "0xd40": "Neoverse V1",
    "0xd41": "Cortex-A78",
    "0xd49": "Neoverse N2",
    "0xd4f": "Neoverse V2",
}
_THROTTLED_NOW = 0xF  # undervoltage, capped, throttled, soft temperature limit
_PI_THROTTLES_AT = 80.0


def answers(output: str) -> dict[str, str]:
    """The scripts' lines, among whatever else is printed. Of two with one key, the last wins."""
    return dict(re.findall(r"^kemrig\.(\w+)=(.*\S)", output, re.MULTILINE))


def _cores(listing: str) -> set[int]:
    """From the kernel's notation, such as 0-2,5."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", listing)
    return {core for first, last in spans for core in range(int(first), int(last or first) + 1)}


def best_core(facts: dict[str, str]) -> int:
    """Of the cores that we may use: an isolated one, then the biggest, then the last."""
    allowed = _cores(facts.get("allowed", "0"))
    online = _cores(facts.get("online", "")) or allowed
    isolated = _cores(facts.get("isolated", ""))
    # isolcpus takes its cores out of everyone's affinity. Anything narrower is the user's choice.
    if allowed >= online - isolated:
        allowed |= isolated & (_cores(facts.get("cpuset", "")) or online)

    def merit(core: int) -> tuple[bool, int, int, int]:
        capacity, clock = (int(facts.get(f"{key}{core}", 0)) for key in ("capacity", "top_khz"))
        return core in isolated, capacity, clock, core

    return max(allowed & online or allowed, key=merit)


def counters_of(machine: Machine) -> tuple[str, ...]:
    """Those that it may have, best first."""
    pmu = "kperf" if machine.system == "Darwin" else "perf"
    return ("pmccntr", pmu, "clock") if machine.arch == "aarch64" else (pmu, "tsc", "clock")


def machine_from(facts: dict[str, str], core: int) -> Machine:
    """As that core is. macOS and old kernels describe all their cores at once."""

    def of_core(key: str) -> str:
        return facts.get(f"{key}{core}", facts.get(key, ""))

    part = of_core("part")
    board = facts.get("board", "unnamed machine")
    if re.search("dummy-virt|QEMU|KVM", board):
        board += " (virtual machine)"
    return Machine(
        arch=facts["arch"].replace("arm64", "aarch64"),
        cpu=_ARM_PARTS.get(part, f"Arm part {part}") if part else of_core("cpu") or "unknown CPU",
        board=board,
        system=facts["system"],
        kernel=facts["kernel"],
        features=frozenset(of_core("features").split()),
    )


def conditions_script(core: int | None) -> str:
    return _CONDITIONS_SCRIPT.format(core=core or 0)


def conditions_from(facts: dict[str, str], machine: Machine) -> Conditions:
    def number(key: str, scale: int) -> float | None:
        return int(facts[key]) / scale if facts.get(key, "").isdigit() else None

    clock = number("hz", 10**6) or number("khz", 10**3)  # the firmware's is the actual rate
    temperature = number("millidegrees", 10**3)
    signs = []
    if re.fullmatch("(0x)?[0-9a-f]+", facts.get("throttled", "")):
        signs.append(bool(int(facts["throttled"], 16) & _THROTTLED_NOW))
    if "undervoltage" in facts:
        signs.append(facts["undervoltage"] != "0")
    if temperature and "Raspberry" in machine.board:
        signs.append(temperature >= _PI_THROTTLES_AT)
    return Conditions(
        governor=facts.get("governor"),
        clock_mhz=round(clock) if clock else None,
        temperature_c=temperature,
        throttled=any(signs) if signs else None,
        throttle_history=facts.get("throttled", "") + facts.get("throttle_count", ""),
    )
