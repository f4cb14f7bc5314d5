"""Learns a machine and its conditions from two shell scripts, which BusyBox can run too."""

import re

from kemrig.model import Machine
from kemrig.platforms.base import Conditions

# Whoever times on a machine holds a flock on this. Every user can open it, the kernel releases it
# when the holder dies, and it leaves no file behind.
LOCK_FILE = "/proc/cpuinfo"

MACHINE_SCRIPT = r"""
echo "kemrig.arch=$(uname -m)"
echo "kemrig.system=$(uname -s)"
echo "kemrig.kernel=$(uname -r)"
for name in /proc/device-tree/model /sys/class/dmi/id/product_name; do
    [ -r $name ] && echo "kemrig.board=$(tr -d '\000' <$name)"
done
sed -n -e 's/^model name.*: /kemrig.cpu=/p' -e 's/^CPU part.*: /kemrig.part=/p' \
    -e 's/^Features.*: /kemrig.features=/p' -e 's/^flags.*: /kemrig.features=/p' \
    /proc/cpuinfo 2>/dev/null
sed -n 's/^Cpus_allowed_list:.*[^0-9]\([0-9][0-9]*\)$/kemrig.core=\1/p' \
    /proc/self/status 2>/dev/null
if [ "$(uname -s)" = Darwin ]; then
    echo "kemrig.cpu=$(sysctl -n machdep.cpu.brand_string)"
    echo "kemrig.board=$(sysctl -n hw.model)"
    [ "$(uname -m)" = arm64 ] && echo "kemrig.features=aes sha3 sha512"
fi
"""

_CONDITIONS_SCRIPT = r"""
cpu=/sys/devices/system/cpu/cpu{core}
show() {{ [ -r "$2" ] && echo "kemrig.$1=$(cat "$2")"; }}
show governor $cpu/cpufreq/scaling_governor
show khz $cpu/cpufreq/scaling_cur_freq
show throttle_count $cpu/thermal_throttle/core_throttle_count
show millidegrees /sys/class/thermal/thermal_zone0/temp
show throttled /sys/devices/platform/soc/soc:firmware/get_throttled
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
    "0xd0b": "Cortex-A76",
    "0xd0c": "Neoverse N1",
    "0xd40": "Neoverse V1",
    "0xd49": "Neoverse N2",
    "0xd4f": "Neoverse V2",
}
_THROTTLED_NOW = 0xF  # undervoltage, capped, throttled, soft temperature limit
_PI_THROTTLES_AT = 80.0


def answers(output: str) -> dict[str, str]:
    """The scripts' lines, among whatever a login shell prints. The last core's lines win."""
    return dict(re.findall(r"^kemrig\.(\w+)=(.*\S)", output, re.MULTILINE))


def machine_from(facts: dict[str, str]) -> Machine:
    part = facts.get("part")
    board = facts.get("board", "unnamed machine")
    if re.search("dummy-virt|QEMU|KVM", board):
        board += " (virtual machine)"
    return Machine(
        arch=facts["arch"].replace("arm64", "aarch64"),
        cpu=_ARM_PARTS.get(part, f"Arm part {part}") if part else facts.get("cpu", "unknown CPU"),
        board=board,
        system=facts["system"],
        kernel=facts["kernel"],
        features=frozenset(facts.get("features", "").split()),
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
